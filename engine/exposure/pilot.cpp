// Its panels are recorded once, and each call runs on all of them before the next.
#include "engine/exposure/pilot.hpp"

namespace lockstep {
namespace {

constexpr u64 pilot_tiles = 4;  // of antithetic pairs

}  // namespace

Pilot::Pilot(const RecordedPaths& paths, const Stages& stages, Progress& progress)
    : stages_(stages),
      progress_(progress),
      panel_count_(2 * std::min(pilot_tiles, paths.training_batch()->chunking.samples / tile_lanes)),
      panel_size_(std::size_t{paths.rows()} * tile_lanes),
      panels_(panel_count_ * panel_size_) {
  PathRecorder recorder(*paths.training_batch(), stages, progress);
  for (u64 tile = 0; 2 * tile < panel_count_; ++tile)
    recorder.record(tile, panels_.data() + 2 * tile * panel_size_, panel_size_);
}

Pilot::Run::Run(const Pilot& pilot, u32 states)
    : pilot_(pilot), runner_(pilot.stages_), states_(pilot.panel_count_, std::size_t{states} * tile_lanes) {}

std::vector<PilotRow> Pilot::Run::outputs_of(const PanelProgram& program, const PanelCall& call) {
  std::vector<PilotRow> rows(program.code_of(call).outputs.size());
  for (PilotRow& row : rows) row.resize(pilot_.panel_count_ * tile_lanes);
  for (std::size_t panel = 0; panel < pilot_.panel_count_; ++panel) {
    const std::span<const Operand> outputs =
        runner_.run(program, call, pilot_.panels_.data() + panel * pilot_.panel_size_, states_[panel]);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      double* const lanes = &rows[k][panel * tile_lanes];
      outputs[k].index_mask != 0 ? std::copy_n(outputs[k].values, tile_lanes, lanes)
                                 : std::fill_n(lanes, tile_lanes, outputs[k][0]);
    }
  }
  if (!rows.empty()) pilot_.progress_.poll();
  return rows;
}

}  // namespace lockstep
