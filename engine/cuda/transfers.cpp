// Sends batches to the GPU, and brings their tallies back.
#include <utility>

#include "engine/cuda/launcher.hpp"
#include "engine/cuda/source_shape.hpp"
#include "engine/cuda/table_places.hpp"
#include "rng/mrg32k3a_jump.hpp"
#include "rng/sobol_directions.hpp"

namespace lockstep {
namespace {

constexpr std::size_t upload_bytes = 1 << 18;  // gathered at a time, so that they stay in the host's cache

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
  visit(batch.drawn_dimensions, launch.dimensions);
  visit(batch.scrambles, launch.scrambles);
  visit(batch.bridge.steps, launch.bridge_steps);
  visit(batch.bridge.splits, launch.bridge_splits);
}

std::size_t padded_bytes(const auto& array) { return (std::span(array).size_bytes() + 15) / 16 * 16; }

std::size_t array_bytes(const Batch& batch) {
  std::size_t bytes = 0;
  Launch unused;
  each_array(batch, unused, [&](const auto& array, auto&) { bytes += padded_bytes(array); });
  return bytes;
}

// Sends arrays to places that follow one another, each on 16 bytes.
class Sender {
 public:
  Sender(const Stream& stream, void* first) : stream_(stream), next_(static_cast<char*>(first)) {}

  // Returns where it will be. change(copy) may alter it first.
  template <class T, class Change>
  const T* add(std::span<const T> array, const Change& change) {
    if (bytes_.size() >= upload_bytes) flush();
    const std::size_t start = bytes_.size();
    bytes_.append(bytes_of(array)).resize(start + padded_bytes(array));
    change(&bytes_[start]);
    return reinterpret_cast<const T*>(next_ + start);
  }

  void flush() {
    if (!bytes_.empty()) stream_.upload<char>(std::exchange(next_, next_ + bytes_.size()), bytes_);
    bytes_.clear();
  }

 private:
  const Stream& stream_;
  char* next_;
  std::string bytes_;
};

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

std::vector<Launch> Launcher::upload(std::span<const KernelWork> items) {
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

  const TablePlaces places(batches);
  Sender tables(stream, places.size() == 0 ? nullptr : tables_.reserve(places.size(), stream));
  for (const std::span<const double> table : places.tables()) tables.add(table, [](char*) {});
  tables.flush();

  Sender arrays(stream, arrays_.reserve(size, stream));
  for (std::size_t i = 0, first_member = 0; i < items.size(); ++i) {
    const Work& work = items[i].work;
    const Batch& batch = *work.batch;
    Launch& launch = launches[i];
    each_array(batch, launch, [&]<class T>(const std::vector<T>& array, const T*& pointer) {
      pointer = arrays.add<T>(array, [&](char* copy) {
        if (static_cast<const void*>(&array) == &batch.step_numbers) places.move_positions(batch, copy);
      });
    });
    launch.tables = tables_.data() + places.origin_of(batch);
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
    launch.member_doubles = static_cast<u32>(array_bytes(batch) / sizeof(double));
    launch.member_counters = static_cast<u32>(batch.counter_count());
  }
  arrays.flush();
  stream.wait();
  return launches;
}

void Launcher::download(std::span<const KernelWork> items, std::span<const Launch> launches) {
  std::vector<Tally> tallies(tally_count_);
  queues_.front().stream.download<Tally>(tallies, tallies_.data());
  if (downloaded_.size() < counter_count_) downloaded_.resize(counter_count_);
  if (counter_count_ != 0) queues_.front().stream.download<i64>({downloaded_.data(), counter_count_}, counters_.data());
  auto copy = tallies.begin();
  for (std::size_t i = 0; i < items.size(); ++i) {
    add_counters(downloaded_.data() + (launches[i].counters - counters_.data()), items[i].work);
    const u32 copies = launches[i].tally_copies / launches[i].chunking.replicates;
    for (u32 k = 0; k < launches[i].trades * launches[i].tally_copies; ++k)
      items[i].work.tallies[k / copies].add(*copy++);
  }
}

}  // namespace lockstep
