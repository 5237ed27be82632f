// Each thread takes whole tiles, and keeps its own sums.
#include "engine/cpu/panels.hpp"

#include "engine/base/limits.hpp"

namespace lockstep {
namespace {

constexpr std::size_t calls_between_polls = 4096;

class PanelWorker {
 public:
  // Parts take turns on the same rows.
  static std::size_t panel_size(const PanelTask& task) {
    return std::size_t{task.layout.first_of_part(1)} * tile_lanes;
  }

  PanelWorker(const PanelTask& task, const Stages& stages, Progress& progress)
      : task_(task),
        layout_(task.layout),
        stages_(stages),
        progress_(progress),
        runner_(stages),
        panels_(task.panels(), panel_size(task)),
        states_(task.most_states, tile_lanes),
        ones_(tile_lanes, 1.0),
        share_(tile_lanes),
        words_(task.sum_count) {
    if (task.batch != nullptr) recorder_.emplace(*task.batch, stages, progress);
  }

  const std::vector<i64>& words() const { return words_; }

  // Calls count(which, row) for each of the counted rows.
  template <class Count>
  void run_tile(u64 tile, const Count& count) {
    tile_ = tile;
    if (recorder_) recorder_->record(tile, panels_[0], panel_size(task_));
    for (u32 side = 0; side < task_.panels(); ++side) {
      panel_ = panels_[side];
      std::fill(row(layout_.first_account()), row(layout_.first_of_part(0)), 0.0);
      for (u32 part = 0; part < layout_.parts; ++part) run_part(part);
      if (!task_.netting) continue;
      run(*task_.netting->statistics, [&](Operand values, u32 target) { add(values, target); });
      for (u32 k = 0; k < layout_.counted; ++k)
        count(k, std::span<const double>(row(layout_.first_counted() + k), tile_lanes));
      if (task_.netting->first_share) add_shares(*task_.netting->first_share);
    }
  }

 private:
  double* row(u32 index) const { return panel_ + std::size_t{index} * tile_lanes; }
  static Operand all_of(const double* row) { return {row, ~0U}; }
  void add(Operand values, u32 target) { stages_.add_products(values, {ones_.data(), 0}, row(target)); }

  void bin(Operand values, u32 first_word) {
    std::array<double, tile_chunks> sums{};
    stages_.sum_chunks(values, sums.data());
    const Chunking chunking = task_.chunking();
    for (u32 k = 0; k < tile_chunks; ++k) {
      add_to_bin(sums.at(k), first_word, bin_of(tile_ * tile_chunks + k, chunking),
                 [&](u32 word, i64 amount) { add_wrapping(words_[word], amount); });
    }
  }

  template <class Post>
  void run(const PanelProgram& program, const Post& post) {
    for (const PanelCall& call : program.calls) {
      if (++calls_ % calls_between_polls == 0) progress_.poll();
      const std::span<const Operand> outputs = runner_.run(program, call, panel_, states_[0]);
      if (call.kind == PanelCall::Kind::regress) {
        stages_.regress(outputs.data(), static_cast<u32>(outputs.size() - 1), &words_[call.first_target]);
        continue;
      }
      for (u32 k = 0; k < outputs.size(); ++k) {
        call.kind == PanelCall::Kind::post ? post(outputs[k], program.rows[call.first_target + k])
                                           : bin(outputs[k], call.first_target + k * binned_words);
      }
    }
  }

  // The first part can add to the set's own accounts, since those start at 0.
  void run_part(u32 part) {
    const u32 offset = part == 0 ? 0 : layout_.first_of_part(0) - layout_.first_account();
    const u32 own_rows = part == 0 ? 0 : layout_.accounts;
    std::fill_n(row(layout_.first_of_part(0)), own_rows * tile_lanes, 0.0);
    for (u32 trade = task_.part_starts[part]; trade < task_.part_starts[part + 1]; ++trade)
      run(task_.trades[trade], [&](Operand values, u32 target) { add(values, target + offset); });
    for (u32 k = 0; k < own_rows; ++k) add(all_of(row(layout_.first_of_part(0) + k)), layout_.first_account() + k);
  }

  void add_shares(u32 first_word) {
    for (const PanelProgram& trade : task_.trades) {
      std::ranges::fill(share_, 0.0);
      run(trade, [&](Operand values, u32 target) {
        stages_.add_products(values, all_of(row(target + layout_.accounts)), share_.data());
      });
      bin(all_of(share_.data()), std::exchange(first_word, first_word + binned_words));
    }
  }

  const PanelTask& task_;
  const PanelLayout& layout_;
  const Stages& stages_;
  Progress& progress_;
  std::optional<PathRecorder> recorder_;
  CallRunner runner_;
  Rows panels_, states_;
  AlignedVector<double> ones_, share_;
  std::vector<i64> words_;
  u64 tile_ = 0;
  double* panel_ = nullptr;
  std::size_t calls_ = 0;
};

}  // namespace

void PathRecorder::record(u64 tile, double* panel, std::size_t stride) {
  const u32 lanes = walker_.lanes();
  for (u32 first = 0; first < tile_lanes; first += lanes) {
    double* row = panel + first;
    walker_.seek(tile * tile_lanes + first);
    walker_.walk([&](u32 /*step*/, const Batch::PlacedEvent* event) {
      for (std::size_t k = 0; event != nullptr && k < event->code->outputs.size(); ++k, row += tile_lanes) {
        for (std::size_t side = 0; side < walker_.batch().sample_paths; ++side)
          std::copy_n(walker_.results(event->code->outputs[k]).values + side * lanes, lanes, row + side * stride);
      }
    });
  }
}

std::span<const Operand> CallRunner::run(const PanelProgram& program, const PanelCall& call, const double* panel,
                                         double* states) {
  const Code& code = program.code_of(call);
  const Frame frame = {.lanes = tile_lanes, .draws = panel, .draw_rows = program.rows.data() + call.first_input};
  interpreter_.run(stages_.doubles, frame, code, program.numbers.data() + call.first_number, nullptr, states);
  outputs_.clear();
  for (const u32 output : code.outputs) outputs_.push_back(interpreter_.result(output));
  return outputs_;
}

PanelSums run_panels_on_cpu(const PanelWork& work, const Stages& stages, ThreadPool& threads, Progress& progress) {
  const PanelTask& task = work.task;
  const TileRange tiles = work.tiles;
  PanelSums sums(task);
  std::mutex adding;
  std::vector<std::mutex> counting(sums.counts.size());
  std::atomic<u64> next = 0;
  const auto take_tiles = [&] {
    PanelWorker worker(task, stages, progress);
    for (u64 tile = next++; tile < tiles.count; tile = next++) {
      worker.run_tile(tiles.first + tile, [&](u32 which, std::span<const double> values) {
        const std::lock_guard lock(counting[which]);
        sums.counts[which].add(values);
      });
      progress.advance(task.tile_cost);
    }
    const std::lock_guard lock(adding);
    for (std::size_t i = 0; i < sums.words.size(); ++i) add_wrapping(sums.words[i], worker.words()[i]);
  };
  const u64 thread_bytes = (task.panels() * PanelWorker::panel_size(task) + task.sum_count) * sizeof(double);
  const u64 most = std::min<u64>(std::max<u64>(limits::panel_bytes / thread_bytes, 1), tiles.count);
  threads.run(static_cast<int>(std::min<u64>(most, threads.size())), take_tiles, progress);
  return sums;
}

}  // namespace lockstep
