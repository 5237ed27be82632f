// Batches of one shape share a kernel, as far as their convoys allow.
#include "engine/cuda/kernel_maker.hpp"

#include <fmt/format.h>

#include <bit>

#include "engine/cuda/libraries.hpp"
#include "engine/cuda/source.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_remembered = 1024;

// Fewer small batches of one shape are launched singly, and so share their kernel with large ones. A convoy's
// kernel has no such use, and is always for packs.
constexpr std::size_t least_packed = 8;

// Assets of one shape can share a kernel.
u32 first_alike(u32 asset, const Batch& batch) {
  const auto key_of = [](const AssetLayout& layout) { return layout.shape.key(); };
  return std::ranges::find(batch.layout.assets, key_of(batch.layout.assets[asset]), key_of)->first.asset;
}

// A kernel whose members move an asset for themselves walks as many as it was made for, so a batch that is left alone
// takes a plain one.
KernelForm form_for(const Convoy& convoy, std::size_t largest, KernelForm form) {
  const Batch& batch = *convoy.members.front()->batch;
  if (!convoy.varied) form.members = largest > 1 ? most_members(batch) : 1;
  if (!convoy.varied || convoy.members.size() == 1) return form;
  form.members = std::min(static_cast<u32>(largest + largest % 2), most_members(batch));
  form.varied_like = first_alike(*convoy.varied, batch);
  return form;
}

}  // namespace

// Blocks of up to 256 threads leave a thread all the registers that it can use, so three kernels serve all sizes.
KernelMaker::KernelMaker(const Gpu& gpu, u32 block_size, int threads)
    : compiler_(gpu.architecture),
      cache_(KernelCache::default_root(),
             fmt::format("{} {} {}", compiler_.fingerprint(), driver().library.identity(), gpu.name)),
      block_size_(std::bit_ceil(std::max(256U, block_size))),
      free_threads_(threads) {}

KernelMaker::~KernelMaker() { is_closing_ = true; }

std::shared_ptr<const std::string> KernelMaker::source_of(const std::string& shape, const Batch& batch,
                                                          const KernelForm& form) {
  const std::lock_guard lock(mutex_);
  if (sources_.size() > most_remembered) sources_.clear();
  std::shared_ptr<const std::string>& source = sources_[{shape, form}];
  if (!source) source = std::make_shared<const std::string>(kernel_source(batch, form));
  return source;
}

std::vector<KernelChoice> KernelMaker::choose(std::span<const Work> work) {
  std::map<std::tuple<std::string, bool, bool>, std::vector<const Work*>> alike;
  for (const Work& item : work)
    alike[{shape_key(*item.batch), may_be_packed(item), item.batch->asset_digests.empty()}].push_back(&item);
  std::vector<KernelChoice> choices;
  for (const auto& [key, items] : alike) {
    const auto& [shape, may_pack, walks_alone] = key;
    const Batch& batch = *items.front()->batch;
    std::vector<Convoy> convoys = convoys_of(items, most_members(batch));
    const std::size_t largest = convoys.front().members.size();
    const KernelForm plain = {.block_size = block_size_,
                              .is_packed = may_pack && (items.size() >= least_packed || largest > 1)};
    std::map<KernelForm, std::vector<Convoy>> by_form;
    for (Convoy& convoy : convoys) by_form[form_for(convoy, largest, plain)].push_back(std::move(convoy));
    for (auto& [form, some] : by_form) choices.push_back({std::move(some), form, source_of(shape, batch, form)});
  }
  return choices;
}

std::shared_future<std::string> KernelMaker::compile(const std::string& source) {
  const std::lock_guard lock(mutex_);
  std::shared_future<std::string>& cubin = compiling_[source];
  if (cubin.valid()) return cubin;
  return cubin = std::async(std::launch::async, [this, source] {
           free_threads_.acquire();
           const std::unique_ptr<KernelMaker, void (*)(KernelMaker*)> turn(
               this, [](KernelMaker* maker) { maker->free_threads_.release(); });
           return is_closing_ ? std::string() : compiler_.compile(source);
         });
}

void KernelMaker::finish(const std::string& source) {
  const std::lock_guard lock(mutex_);
  if (compiling_.size() > most_remembered) {
    std::erase_if(compiling_, [](const auto& entry) {
      return !entry.second.valid() || entry.second.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
  }
  compiling_[source] = {};
}

void KernelMaker::foresee(std::span<const Work> work) {
  for (const KernelChoice& choice : choose(work)) {
    if (const std::lock_guard lock(mutex_); compiling_.contains(*choice.source)) continue;
    if (!cache_.find(*choice.source)) compile(*choice.source);
  }
}

}  // namespace lockstep
