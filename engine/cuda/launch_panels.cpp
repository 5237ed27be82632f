// As many tiles at a time as memory allows: their paths are recorded, and then valued. Only the sums come back, and the
// rows whose quantiles the host counts.
#include "engine/base/limits.hpp"
#include "engine/cuda/launcher.hpp"

namespace lockstep {
namespace {

constexpr u32 account_groups = 16;

// Of one tile.
u64 panel_numbers(const PanelTask& task) { return u64{task.panels()} * task.layout.rows() * tile_lanes; }
u64 counted_numbers(const PanelTask& task) { return u64{task.panels()} * task.layout.counted * tile_lanes; }

}  // namespace

PanelLaunch Launcher::send_code(const PanelTask& task, const PanelCode& code, Progress& progress) {
  std::vector<double> numbers;
  std::vector<u32> rows;
  numbers.reserve(code.number_count);
  rows.reserve(code.row_count);
  for (const PanelProgram* program : code.programs) {
    numbers.insert(numbers.end(), program->numbers.begin(), program->numbers.end());
    rows.insert(rows.end(), program->rows.begin(), program->rows.end());
  }
  const Stream& stream = queues_.front().stream;
  const std::size_t bytes = padded_bytes(code.calls) + padded_bytes(code.first_calls) + padded_bytes(code.ops) +
                            padded_bytes(numbers) + padded_bytes(rows);
  Shipment shipment(TablePlaces({}), panel_code_.reserve(bytes, stream));
  PanelLaunch launch = {};
  launch.calls = shipment.add<PanelCall>(code.calls);
  launch.first_calls = shipment.add<u32>(code.first_calls);
  launch.ops = shipment.add<MicroOp>(code.ops);
  launch.numbers = shipment.add<double>(numbers);
  launch.rows = shipment.add<u32>(rows);
  shipment.send_until(nullptr, staging_, stream, progress);
  std::ranges::copy(task.part_starts, launch.part_starts);
  launch.layout = task.layout;
  launch.chunking = task.chunking();
  launch.tile_panels = task.panels();
  launch.sums = panel_sums_.reserve(task.sum_count, stream);
  stream.clear(launch.sums, task.sum_count);
  launch.first_share = task.netting ? task.netting->first_share.value_or(0) : 0;
  launch.stop = stop_.data();
  return launch;
}

// They take the memory that a sweep's tapes may, in equal lots.
u64 Launcher::panel_tiles(const PanelWork& work) const {
  const u64 bytes = std::min<u64>(limits::panel_bytes, tuning_.tape_bytes * tuning_.streams);
  u64 most = bytes / sizeof(double) / (panel_numbers(work.task) + counted_numbers(work.task));
  if (tuning_.rates.has_watchdog)
    most = std::min(most, static_cast<u64>(tuning_.rates.launch_cost() / work.task.tile_cost));
  return divide_up(work.tiles.count, divide_up(work.tiles.count, std::max<u64>(most, 1)));
}

void Launcher::record_panels(const PanelTask& task, TileRange tiles, const PanelKernels& kernels, double* panels,
                             Progress& progress) {
  const Work work = {
      .batch = task.batch, .first_tile = tiles.first, .tiles = tiles.count, .tallies = nullptr, .counters = nullptr};
  const std::array items = {KernelWork{work, kernels.recording, kernels.twisters}};
  auto [launches, shipment] = lay_out(items);
  shipment.send_until(nullptr, staging_, queues_.front().stream, progress);
  launches[0].panels = panels;
  launches[0].panel_size = u64{task.layout.rows()} * tile_lanes;
  launches[0].first_panel_tile = tiles.first;
  launch_unpacked(items, launches, work.cost(), progress);
  drain(progress, false);
}

void Launcher::count_rows(const double* rows, u64 row_size, PanelSums& sums, Progress& progress) {
  constexpr u64 slot_numbers = Staging::slot_bytes / sizeof(double);
  const auto count_row = [&](std::size_t row, const Staging::Slot& slot) {
    for (u64 done = 0; done < row_size; done += slot_numbers) {
      const u64 size = std::min(slot_numbers, row_size - done);
      slot.download(rows + row * row_size + done, size * sizeof(double));
      sums.counts[row].add({reinterpret_cast<const double*>(slot.data()), size});
    }
  };
  staging_.share(sums.counts.size(), count_row, progress);
}

PanelSums Launcher::run_panels(const PanelWork& work, const PanelCode& code, const PanelKernels& kernels,
                               Progress& progress) {
  const PanelTask& task = work.task;
  Queue& queue = queues_.front();
  const Stream& stream = queue.stream;
  PanelSums sums(task);
  PanelLaunch launch = send_code(task, code, progress);
  const u64 most = panel_tiles(work);
  launch.panels = trace_.reserve(most * (panel_numbers(task) + counted_numbers(task)), stream);
  launch.counted = launch.panels + most * panel_numbers(task);
  const auto run_tiles = [&](TileRange tiles) {
    record_panels(task, tiles, kernels, launch.panels, progress);
    launch.first_tile = tiles.first;
    const auto panels = static_cast<u32>(tiles.count * task.panels());
    const auto start = [&](const char* name, u32 rows) {
      queue.busy = true;
      stream.launch(kernels.valuing->kernel(name), Grid(panels, rows), panel_threads, launch);
    };
    start("value_trades", task.layout.parts);
    if (task.netting) {
      start("add_parts", account_groups);
      start("take_statistics", 1);
      stream.wait(progress);
      if (task.netting->first_share) start("share_out", task.layout.parts);
      count_rows(launch.counted, u64{panels} * tile_lanes, sums, progress);
    }
    drain(progress, false);
    progress.advance(PanelWork{task, tiles}.cost());
  };
  stopping_on_failure([&] {
    for (u64 done = 0; done < work.tiles.count; done += most)
      run_tiles({work.tiles.first + done, std::min(most, work.tiles.count - done)});
  });
  stream.download<i64>(sums.words, launch.sums);
  return sums;
}

}  // namespace lockstep
