// Gives batches their places on the GPU, and brings their tallies back.
#include <utility>

#include "engine/cuda/launcher.hpp"
#include "engine/cuda/source_shape.hpp"
#include "engine/plan/sweep.hpp"
#include "rng/mrg32k3a_jump.hpp"
#include "rng/sobol_directions.hpp"

namespace lockstep {
namespace {

// Copies keep the atomic additions of a large run from queueing on one cache line. Replicates do that as well.
u32 tally_copies(const Work& work) {
  const u32 replicates = work.batch->chunking.replicates;
  return replicates > 1 || is_ladder(*work.batch) || work.tiles < 1024 ? replicates : 8;
}

// Calls visit(array, pointer to it in the launch) for each of the batch's arrays.
template <class Visit>
void each_array(const Batch& batch, Launch& launch, const Visit& visit) {
  visit(batch.header, launch.header);
  visit(batch.step_numbers, launch.step_numbers);
  visit(batch.trade_numbers, launch.trade_numbers);
  visit(batch.restarts, launch.restarts);
  visit(batch.slopes, launch.slopes);
  visit(batch.segment_ends, launch.segment_ends);
  visit(batch.scrambles, launch.scrambles);
  visit(batch.bridge.splits, launch.bridge_splits);
}

std::size_t array_bytes(const Batch& batch) {
  std::size_t bytes = 0;
  Launch unused;
  each_array(batch, unused, [&](const auto& array, auto&) { bytes += padded_bytes(array); });
  return bytes;
}

constexpr std::size_t slot_counters = Staging::slot_bytes / sizeof(i64);

}  // namespace

const MrgJump* Launcher::stream_jumps() {
  if (jumps_.data() != nullptr) return jumps_.data();
  std::vector<MrgJump> table;
  for (const MrgJump& step : {mrg_stream_jump(1), mrg_stream_jump(jump_table_size)}) {
    table.push_back(mrg_stream_jump(0));
    for (u32 i = 1; i < jump_table_size; ++i) table.push_back(table.back() * step);
  }
  const Stream& stream = queues_.front().stream;
  stream.upload<MrgJump>(jumps_.reserve(table.size(), stream), table);
  return jumps_.data();
}

const SobolDirections* Launcher::directions(u32 dimensions) {
  if (dimensions > dimensions_) {
    const Stream& stream = queues_.front().stream;
    dimensions_ = 0;
    stream.upload<SobolDirections>(directions_.reserve(dimensions, stream), {sobol_directions(dimensions), dimensions});
    dimensions_ = dimensions;
  }
  return directions_.data();
}

u64 Launcher::uploaded_bytes(const Work& work) {
  const Batch& batch = *work.batch;
  u64 bytes = sizeof(Launch) + array_bytes(batch) + batch.trades.size() * tally_copies(work) * sizeof(Tally) +
              batch.counter_count() * sizeof(i64);
  for (const AssetTables& tables : batch.tables) bytes += tables.size * sizeof(double);
  return bytes;
}

Launcher::Layout Launcher::lay_out(std::span<const KernelWork> items) {
  std::vector<Launch> launches(items.size());
  std::vector<const Batch*> batches;
  std::size_t size = 0;
  u32 dimensions = 0;
  tally_count_ = counter_count_ = 0;
  for (const KernelWork& item : items) {
    const Batch& batch = *batches.emplace_back(item.work.batch);
    size += array_bytes(batch);
    tally_count_ += batch.trades.size() * tally_copies(item.work);
    counter_count_ += batch.counter_count();
    if (batch.generator == Generator::sobol) dimensions = std::max(dimensions, batch.dimensions());
  }
  const Stream& stream = queues_.front().stream;
  Tally* tallies = tallies_.reserve(tally_count_, stream);
  stream.clear(tallies, tally_count_);
  i64* counters = counters_.reserve(counter_count_, stream);
  if (counter_count_ != 0) stream.clear(counters, counter_count_);

  if (counter_count_ > slot_counters) staging_.prepare(divide_up(counter_count_, slot_counters));

  TablePlaces places(batches);
  char* const arrays = arrays_.reserve(places.size() * sizeof(double) + size, stream);
  Shipment shipment(std::move(places), arrays);
  for (std::size_t i = 0, first_member = 0; i < items.size(); ++i) {
    const Work& work = items[i].work;
    const Batch& batch = *work.batch;
    Launch& launch = launches[i];
    each_array(batch, launch, [&]<class T>(const std::vector<T>& array, const T*& pointer) {
      pointer = shipment.add<T>(array, static_cast<const void*>(&array) == &batch.step_numbers ? &batch : nullptr);
    });
    launch.tables = shipment.tables_of(batch);
    launch.chunking = batch.chunking;
    launch.stop = stop_.data();
    launch.seed = batch.seed;
    launch.philox_keys = PhiloxKeys::of(batch.seed);
    launch.first_philox_stream = batch.first_stream;
    launch.seed_adjoint = batch.sweep ? 1 / batch.sweep->unit : 0;
    launch.shared_counters = batch.shared_counters;
    launch.counters = std::exchange(counters, counters + batch.counter_count());
    launch.steps = batch.steps();
    launch.segments = batch.segments();
    launch.varied_asset = items[i].varied_asset;
    launch.varied_numbers = batch.layout.assets[launch.varied_asset].first.number;
    launch.trades = static_cast<u32>(batch.trades.size());
    launch.tallies = tallies;
    launch.tally_copies = tally_copies(work);
    launch.end_chunk = (work.first_tile + work.tiles) * tile_chunks;
    launch.jumps = batch.generator == Generator::mrg32k3a ? stream_jumps() : nullptr;
    launch.directions = directions(dimensions);
    tallies += std::size_t{launch.trades} * launch.tally_copies;
    // Only the first of a convoy is launched, and it counts the others.
    if (!items[i].follows) first_member = i;
    ++launches[first_member].members;
    if (has_segments(batch) && !items[i].follows)
      launch.parked_words = static_cast<u32>(parked_words(batch, items[i].form.members));
    launch.member_doubles = static_cast<u32>(array_bytes(batch) / sizeof(double));
    launch.member_counters = static_cast<u32>(batch.counter_count());
  }
  stream.wait();
  return {std::move(launches), std::move(shipment)};
}

// Once some have been added, the work cannot be run again elsewhere, so a failure is no longer a DeviceError.
void Launcher::download_counters(std::span<const KernelWork> items, std::span<const Launch> launches) {
  const auto add = [&](const i64* found, const i64* first, std::size_t count) {
    auto i = std::ranges::upper_bound(launches, first, {}, &Launch::counters) - launches.begin() - 1;
    for (std::size_t done = 0; done < count; ++i) {
      const Work& work = items[i].work;
      const auto start = static_cast<std::size_t>(first + done - launches[i].counters);
      const std::size_t length = std::min(work.batch->counter_count() - start, count - done);
      for (std::size_t k = 0; k < length; ++k) add_wrapping(work.counters[start + k], found[done + k]);
      done += length;
    }
  };
  if (counter_count_ <= slot_counters) {
    std::vector<i64> found(counter_count_);
    if (found.empty()) return;
    queues_.front().stream.download<i64>(found, counters_.data());
    return add(found.data(), counters_.data(), found.size());
  }
  const auto fetch = [&](std::size_t i, const Staging::Slot& slot) {
    const std::size_t count = std::min(slot_counters, counter_count_ - i * slot_counters);
    slot.download(counters_.data() + i * slot_counters, count * sizeof(i64));
    add(reinterpret_cast<const i64*>(slot.data()), counters_.data() + i * slot_counters, count);
  };
  try {
    Progress unwatched;
    staging_.share(divide_up(counter_count_, slot_counters), fetch, unwatched);
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("the GPU's sums could not be fetched: {}", error.what()));
  }
}

void Launcher::download(std::span<const KernelWork> items, std::span<const Launch> launches) {
  std::vector<Tally> tallies(tally_count_);
  queues_.front().stream.download<Tally>(tallies, tallies_.data());
  download_counters(items, launches);
  auto copy = tallies.begin();
  for (std::size_t i = 0; i < items.size(); ++i) {
    const u32 copies = launches[i].tally_copies / launches[i].chunking.replicates;
    for (u32 k = 0; k < launches[i].trades * launches[i].tally_copies; ++k)
      items[i].work.tallies[k / copies].add(*copy++);
  }
}

}  // namespace lockstep
