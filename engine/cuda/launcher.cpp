// Sizes and issues launches. Memory use depends on the batch, never on the number of paths.
#include "engine/cuda/launcher.hpp"

#include <algorithm>
#include <utility>

#include "engine/cuda/source.hpp"
#include "engine/plan/sweep.hpp"
#include "rng/mrg32k3a_jump.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_grid_rows = 65'535;
constexpr std::size_t least_sent_bytes = 8 * Staging::slot_bytes;  // at a time, to keep the bus full
constexpr u64 least_split_tiles = 64;                              // fewer are not worth a launch of their own

u64 lane_paths(const Batch& batch) { return u64{batch.sample_paths} * batch.lane_samples(); }

// Of a ladder's states, or of a sweep's tapes and its list of them.
u64 lane_scratch_doubles(const Batch& batch) {
  if (batch.sweep) return lane_paths(batch) * (kept_doubles(batch.sweep->layout, batch.steps()) + 1);
  return is_ladder(batch) ? lane_paths(batch) * batch.states : 0;
}

}  // namespace

Launch aimed(Launch launch, const Batch& batch, u64 first_tile, u64 tiles) {
  launch.first_chunk = first_tile * tile_chunks;
  launch.chunks = launch.run_chunks = static_cast<u32>(tiles) * tile_chunks;
  if (batch.generator == Generator::mrg32k3a)
    launch.first_stream = make_mrg32k3a(batch.seed, launch.first_chunk * chunk_lanes);
  return launch;
}

// Under a limit, the streams' four kinds of scratch memory take an eighth each, and the batches a quarter.
Launcher::Launcher(const Tuning& tuning, const Context& context, int threads)
    : tuning_(tuning), budget_{tuning.memory_limit}, staging_(context, budget_, threads) {
  tuning_.scratch_bytes = std::min(tuning.scratch_bytes, tuning.memory_limit / 8 / tuning.streams);
  tuning_.tape_bytes = std::min(tuning.tape_bytes, tuning.memory_limit / 8 / tuning.streams);
  while (queues_.size() < tuning.streams) queues_.emplace_back(budget_);
  stop_.reserve(1, control_);
  set_stop(false);
}

// A copy, since a memset may be a kernel, which would wait for a free multiprocessor.
void Launcher::set_stop(bool is_set) {
  const u32 flag = is_set ? 1 : 0;
  control_.upload<u32>(stop_.data(), {&flag, 1});
  if (!is_set) control_.wait();
  is_stopped_ = is_set;
}

void Launcher::settle_down(Progress& progress) {
  drain(progress, false);
  if (is_stopped_) set_stop(false);
}

u64 Launcher::most_tiles(const Batch& batch, u32 streams, u64 parked_words) const {
  u64 tiles = tuning_.rates.launch_tiles(batch, streams) * (has_segments(batch) ? batch.segments() : 1);
  if (const u64 doubles = lane_scratch_doubles(batch))
    tiles = std::min(
        tiles, (batch.sweep ? tuning_.tape_bytes : tuning_.scratch_bytes) / (sizeof(double) * doubles * tile_lanes));
  if (parked_words != 0) tiles = std::min(tiles, tuning_.scratch_bytes / (sizeof(u64) * parked_words * tile_lanes));
  return std::clamp<u64>(tiles, 1, jump_table_size * jump_table_size / tile_lanes);
}

// Of each launch, given the cost that is one stream's share of all the work.
u64 Launcher::piece_tiles(const Work& work, const Launch& launch, double share) const {
  const auto shared = static_cast<u64>(std::ceil(std::min(share / work.batch->tile_cost(), 0x1p40)));
  const u64 most =
      std::min(std::max(shared, least_split_tiles), most_tiles(*work.batch, tuning_.streams, launch.parked_words));
  return divide_up(work.tiles, divide_up(work.tiles, most));
}

// The first, from the next in turn, that has little to do. It waits for one.
Launcher::Queue& Launcher::free_queue(Progress& progress) {
  for (Queue* queue = &next_queue();; queue = &next_queue()) {
    if (queue->pending_cost <= tuning_.rates.launch_cost() / 2) return *queue;
    if (queue->stream.is_idle()) progress.advance(std::exchange(queue->pending_cost, 0));
    if (queue->pending_cost == 0) return *queue;
    progress.poll();
  }
}

// Waits if the stream has much to do already, and books more for it.
void Launcher::reserve_time(Queue& queue, double cost, Progress& progress) {
  if (queue.pending_cost > tuning_.rates.launch_cost() / 2) {
    queue.stream.wait(progress);
    progress.advance(std::exchange(queue.pending_cost, 0));
  }
  queue.pending_cost += cost;
  queue.busy = true;
}

void Launcher::launch_paths(const KernelWork& item, Launch launch, Queue& queue, Progress& progress) {
  const Batch& batch = *item.work.batch;
  reserve_time(queue, batch.tile_cost() * launch.members * launch.chunks / tile_chunks, progress);
  const u64 lanes = launch.lanes();
  const u32 block = tuning_.block_size;
  const auto blocks = [&](u64 threads) { return static_cast<u32>(divide_up(threads, block)); };
  const u64 scratch = lanes * lane_scratch_doubles(batch);
  if (scratch != 0) launch.states = queue.states.reserve(scratch, queue.stream);
  if (batch.sweep) launch.live_paths = reinterpret_cast<u32*>(launch.states + scratch - lanes * lane_paths(batch));
  if (has_segments(batch)) {
    walk_segments(*item.kernels, {&launch, 1}, queue);
  } else if (batch.sweep) {
    queue.stream.clear(launch.counts = queue.counts.reserve(1, queue.stream), 1);
  }
  const u32 part_filled = has_segments(batch) ? batch.segments() : 0;  // blocks of a sweep, one for each segment
  if (batch.generator == Generator::mt19937) {
    queue.stream.launch(item.kernels->kernel("price"), launch.chunks / launch.run_chunks, twister_tile, launch);
  } else if (has_segments(batch) && !batch.sweep) {
    queue.stream.launch(item.kernels->kernel("price"), blocks(lanes), block, queue.rows.data());
  } else {
    queue.stream.launch(item.kernels->kernel("price"), blocks(lanes) + part_filled, block, launch);
  }
  if (batch.sweep)
    queue.stream.launch(item.kernels->kernel("back"), blocks(lanes * lane_paths(batch)) + part_filled, block, launch);
  if (is_ladder(batch)) {
    const u32 period = batch.chunking.replicates * tile_chunks;
    const u32 teams =
        std::min((tuning_.rates.multiprocessors * 4096 / launch.trades / period + 1) * period, launch.chunks);
    queue.stream.launch(item.kernels->kernel("settle"), blocks(u64{teams} * launch.trades), block, launch, teams);
  }
}

void Launcher::launch_inline(const KernelWork& item, Launch launch, double share, Progress& progress) {
  const Work& work = item.work;
  const u64 tiles = piece_tiles(work, launch, share);
  for (u64 done = 0; done < work.tiles; done += tiles) {
    launch_paths(item, aimed(launch, *work.batch, work.first_tile + done, std::min(tiles, work.tiles - done)),
                 free_queue(progress), progress);
  }
}

// Batches with the same kernel and the same number of tiles are the rows of one grid.
void Launcher::launch_packs(std::span<const KernelWork> items, std::span<const Launch> launches, Progress& progress) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].form.is_packed && launches[i].members != 0) order.push_back(i);
  }
  if (order.empty()) return;
  const auto kind = [&](std::size_t i) { return std::pair(items[i].kernels, items[i].work.tiles); };
  std::ranges::stable_sort(order, {}, kind);
  std::vector<Launch> sorted;
  sorted.reserve(order.size());
  for (const std::size_t i : order)
    sorted.push_back(aimed(launches[i], *items[i].work.batch, items[i].work.first_tile, items[i].work.tiles));
  const Stream& stream = queues_[launches_ % queues_.size()].stream;  // the least busy
  stream.upload<Launch>(packs_.reserve(sorted.size(), stream), sorted);
  stream.wait();
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    double cost = 0;
    for (; end < order.size() && kind(order[end]) == kind(order[first]) && cost < tuning_.rates.launch_cost() &&
           end - first < most_grid_rows;
         ++end) {
      cost += items[order[end]].work.cost() * sorted[end].members;
    }
    Queue& queue = free_queue(progress);
    reserve_time(queue, cost, progress);
    const Grid grid(static_cast<u32>(divide_up(sorted[first].chunks * chunk_lanes, tuning_.block_size)),
                    static_cast<u32>(end - first));
    queue.stream.launch(items[order[first]].kernels->kernel("price"), grid, tuning_.block_size, packs_.data() + first);
  }
}

void Launcher::drain(Progress& progress, bool counts) {
  for (Queue& queue : queues_) {
    if (queue.busy) queue.stream.wait(progress);
    queue.busy = false;
    const double cost = std::exchange(queue.pending_cost, 0);
    if (counts) progress.advance(cost);
  }
}

void Launcher::run(std::span<const KernelWork> items, Progress& progress) {
  stopping_on_failure([&] { run_in_parts(items, progress); });
}

void Launcher::run_in_parts(std::span<const KernelWork> items, Progress& progress) {
  const auto fitting = [&](std::span<const KernelWork> rest) {
    std::size_t count = 0;
    for (u64 bytes = 0; count < rest.size(); ++count) {
      bytes += uploaded_bytes(rest[count].work);
      if (count > 0 && bytes > budget_.limit / 4) break;
    }
    return count;
  };
  if (fitting(items) == items.size()) return run_together(items, progress);
  std::vector<Work> work;
  for (const KernelWork& item : items) work.push_back(item.work);
  const PrivateWork own(work);
  std::vector<KernelWork> redirected(items.begin(), items.end());
  for (std::size_t i = 0; i < items.size(); ++i) redirected[i].work = own.work()[i];
  for (std::span<KernelWork> rest = redirected; !rest.empty(); rest = rest.subspan(fitting(rest))) {
    rest.front().follows = false;  // the remainder of a convoy that was cut is a convoy of its own
    run_together(rest.first(fitting(rest)), progress);
  }
  own.deliver();
}

void Launcher::launch_unpacked(std::span<const KernelWork> items, std::span<const Launch> launches, double share,
                               Progress& progress) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].form.is_packed || shares_segments(*items[i].work.batch) || launches[i].members == 0) continue;
    progress.poll();
    switch (items[i].work.batch->generator) {
      case Generator::mt19937: launch_mt19937(items[i], launches[i], progress); break;
      case Generator::mt2203: launch_mt2203(items[i], launches[i], progress); break;
      default: launch_inline(items[i], launches[i], share, progress);
    }
  }
  launch_segments(items, launches, share, progress);
}

// The items of the first kernels run while the arrays of the others are sent.
void Launcher::run_together(std::span<const KernelWork> items, Progress& progress) {
  launches_ = 0;
  auto [launches, shipment] = lay_out(items);
  double share = 0;
  for (const KernelWork& item : items)
    share += item.follows ? 0 : item.work.cost() / static_cast<double>(queues_.size());
  for (std::size_t first = 0, end = 0; first < items.size(); first = end) {
    const auto bytes_until = [&, &all = launches](std::size_t i) {
      return (all[i].header - all[first].header) * sizeof(double);
    };
    ++end;
    while (end < items.size() && (items[end].kernels == items[end - 1].kernels || bytes_until(end) < least_sent_bytes))
      ++end;
    shipment.send_until(end < items.size() ? launches[end].header : nullptr, staging_, queues_.front().stream,
                        progress);
    progress.note_waiting();
    launch_unpacked(items.subspan(first, end - first), std::span(launches).subspan(first, end - first), share,
                    progress);
  }
  launch_packs(items, launches, progress);  // last, since they would keep small launches waiting
  drain(progress, true);
  download(items, launches);
}

}  // namespace lockstep
