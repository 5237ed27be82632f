// One stream of random numbers, for the public interface.
#include "lockstep/draws.hpp"

#include <utility>

#include "engine/job/book.hpp"
#include "numerics/float_environment.hpp"
#include "rng/box_muller.hpp"
#include "rng/mrg32k3a_jump.hpp"
#include "rng/twister_jump.hpp"

namespace lockstep {
namespace {

// A twister that gives one word at a time.
class BufferedTwister {
 public:
  explicit BufferedTwister(const TwisterState& state) { twister_.load(state); }

  u32 word() {
    if (used_ == words_.size()) {
      twister_.generate(words_.size(), [&](u64 i, u32 word) { words_[i] = word; });
      used_ = 0;
    }
    return words_[used_++];
  }

  double uniform() { return twister_uniform(word()); }

 private:
  Twister<SoloTeam> twister_;
  std::array<u32, 2048> words_ = {};
  std::size_t used_ = words_.size();
};

}  // namespace

struct Draws::Impl {
  std::variant<Mrg32k3a<>, BufferedTwister> generator;
  std::optional<double> spare_normal;

  template <class T, class Next>
  void fill(std::span<T> out, const Next& next) {
    const DefaultFloatEnvironment environment;
    std::visit(
        [&](auto& source) {
          for (T& value : out) value = next(source);
        },
        generator);
  }
};

Draws::Draws(Generator generator, std::uint64_t seed, std::uint64_t stream, std::uint64_t skip)
    : impl_(std::make_unique<Impl>()) {
  Faults faults;
  check_seed(generator, seed, Place(faults, "seed"));
  if (!faults.empty()) throw JobError(faults.list());
  if (generator == Generator::mt19937) {
    impl_->generator.emplace<BufferedTwister>(make_mt19937(seed, stream, skip));
  } else {
    impl_->generator = make_mrg32k3a(seed, stream, skip);
  }
}

Draws::Draws(Draws&&) noexcept = default;
Draws& Draws::operator=(Draws&&) noexcept = default;
Draws::~Draws() = default;

void Draws::integers(std::span<std::uint32_t> out) {
  impl_->fill(out, [](auto& source) { return source.word(); });
}

void Draws::uniforms(std::span<double> out) {
  impl_->fill(out, [](auto& source) { return source.uniform(); });
}

void Draws::normals(std::span<double> out) {
  impl_->fill(out, [&](auto& source) {
    if (impl_->spare_normal) return *std::exchange(impl_->spare_normal, std::nullopt);
    const Pair<double> pair = normal_pair(source);
    impl_->spare_normal = pair.second;
    return pair.first;
  });
}

}  // namespace lockstep
