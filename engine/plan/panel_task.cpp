// Deals the trades into parts of about equal cost. The order of the sums follows from that, so only the programs
// decide.
#include "engine/plan/panel_task.hpp"

#include <numeric>

namespace lockstep {
namespace {

constexpr std::size_t least_netted_part = 16;  // trades; each part's accounts must be cleared and added
constexpr double step_instructions = 20;

}  // namespace

double PanelProgram::cost() const {
  std::size_t instructions = 0;
  for (const PanelCall& call : calls) {
    const Code& code = code_of(call);
    instructions += code.instructions.size();
    if (call.kind == PanelCall::Kind::regress) instructions += product_count(static_cast<u32>(code.outputs.size() - 1));
  }
  return static_cast<double>(instructions) / step_instructions;
}

PanelTask::PanelTask(const Batch* paths, u32 recorded, std::span<const PanelProgram> programs, u32 words,
                     std::optional<Netting> given)
    : batch(paths), trades(programs), sum_count(words), netting(given), layout{.recorded = recorded}, part_starts{0} {
  std::vector<double> costs = {0};  // before each trade
  for (const PanelProgram& trade : trades) {
    costs.push_back(costs.back() + trade.cost());
    most_states = std::max(most_states, trade.states);
    for (const PanelCall& call : trade.calls) {
      if (call.kind == PanelCall::Kind::regress)
        layout.part_rows = std::max(layout.part_rows, static_cast<u32>(trade.code_of(call).outputs.size()));
    }
  }
  layout.parts =
      static_cast<u32>(std::clamp<std::size_t>(trades.size() / (netting ? least_netted_part : 1), 1, most_parts));
  for (u32 part = 1; part < layout.parts; ++part)
    part_starts.push_back(
        static_cast<u32>(std::ranges::lower_bound(costs, costs.back() * part / layout.parts) - costs.begin()));
  part_starts.push_back(static_cast<u32>(trades.size()));

  double path_cost = costs.back();
  if (netting) {
    layout.accounts = layout.part_rows = netting->accounts;
    layout.counted = netting->counted;
    path_cost = path_cost * (netting->first_share ? 2 : 1) + netting->statistics->cost() + netting->counted;
  }
  tile_cost = (path_cost + (batch != nullptr ? batch->path_cost : 0)) * panels() * tile_lanes;
}

PanelTask PanelTask::of_first(std::size_t count) const {
  return {batch, layout.recorded, trades.first(std::min(count, trades.size())), sum_count, netting};
}

void PanelSums::add(const PanelSums& other) {
  for (std::size_t i = 0; i < words.size(); ++i) add_wrapping(words[i], other.words[i]);
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i].add(other.counts[i]);
}

}  // namespace lockstep
