// Turns programs into straight-line C++, and chooses what to unroll.
#include "engine/cuda/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/cuda/kernel/launch.hpp"

namespace lockstep {
namespace {

using Cadence = Batch::Event::Cadence;

// Past this, assets are a loop over local memory: unrolled, thirty take seconds to compile.
constexpr u32 most_unrolled_assets = 8;

// Where a code finds its inputs, as text.
struct Inputs {
  u32 first_state;
  std::string_view constants;
  u32 first_constant;
  std::string_view columns;
  u32 first_column;
};

std::string input(Op op, u32 which, const Inputs& inputs) {
  const auto asset = [&](std::string_view member) { return fmt::format("path.assets[{}].{}", which, member); };
  const auto start = [&](std::string_view member) {
    return fmt::format("reinterpret_cast<const AssetStart*>(header)[{}].{}", which, member);
  };
  switch (op) {
    case Op::literal: return fmt::format("{}.0", which);
    case Op::constant: return fmt::format("{}[{}]", inputs.constants, inputs.first_constant + which);
    case Op::column: return fmt::format("{}[{}]", inputs.columns, inputs.first_column + which);
    case Op::state: return fmt::format("state[{}]", inputs.first_state + which);
    case Op::draw: return fmt::format("path.draws[{}]", which);
    case Op::log_spot: return start("log_spot");
    case Op::growth: return fmt::format("growth(asset({}), {})", which, asset("log_return"));
    case Op::log_return: return asset("log_return");
    case Op::bridge_start: return asset("bridge_start");
    case Op::bridge_end: return asset("bridge_end");
    case Op::bridge_variance: return asset("bridge_variance");
    case Op::bridge_skew: return asset("bridge_skew");
    default: return start("spot");
  }
}

std::string statements(const Code& code, const Inputs& inputs) {
  std::string text;
  for (std::size_t i = 0; i < code.instructions.size(); ++i) {
    const auto& [op, operands, stores] = code.instructions[i];
    const std::string value = operand_count(op) == 0
                                  ? input(op, operands[0], inputs)
                                  : fmt::format("apply<Op{{{}}}>(v{})", static_cast<u32>(op),
                                                fmt::join(operands, operands + operand_count(op), ", v"));
    text += fmt::format("      [[maybe_unused]] const double v{} = {};\n", i, value);
    if (stores != Instruction::none) text += fmt::format("      state[{}] = v{};\n", inputs.first_state + stores, i);
  }
  return text;
}

std::string events_function(const Batch& batch, bool last) {
  std::string text = fmt::format(
      "  template <class Path>\n  static LOCKSTEP_INLINE void {}(Path& path, const double* header, const double* row) "
      "{{\n    [[maybe_unused]] double* state = path.states;\n",
      last ? "last_events" : "events");
  for (const Batch::Event& event : batch.events) {
    if ((event.cadence == Cadence::last_step) != last) continue;
    const std::string guard = fmt::format("if (high_word(row[{}]) != 0) ", event.columns - 1);
    text += fmt::format("    {}{{\n{}    }}\n", event.cadence == Cadence::flagged ? guard : "",
                        statements(*event.code, {event.first_state, "header", event.constants, "row", event.columns}));
  }
  return text + "  }\n";
}

std::string settle_function(const Batch& batch) {
  std::string text =
      "  template <class States>\n  static LOCKSTEP_INLINE double settle(const States& state, const double* terms) {\n";
  for (std::size_t i = 0; i < batch.settlements.size(); ++i) {
    const auto& [code, first_state, columns, weight_term] = batch.settlements[i];
    const std::string guard = fmt::format("if (terms[{}] == {}) ", Batch::settlement_term, i);
    const Inputs inputs = {first_state, "terms", Batch::first_constant, "terms", Batch::first_constant + columns};
    text += fmt::format("    {}{{\n{}      return v{};\n    }}\n", i + 1 < batch.settlements.size() ? guard : "",
                        statements(*code, inputs), code->value);
  }
  return text + "  }\n";
}

// A run of like assets is one line, so that a loop over them has nothing to look up.
std::string asset_function(const Batch& batch) {
  std::string text = "  static LOCKSTEP_INLINE constexpr AssetShape asset([[maybe_unused]] u32 i) {\n";
  for (u32 i = 0; i < batch.asset_count(); ++i) {
    const AssetShape shape = batch.assets[i];
    const bool last = i + 1 == batch.asset_count();
    if (!last && shape == batch.assets[i + 1]) continue;
    text +=
        fmt::format("    {}return {{Diffusion{{{}}}, {}, {}, {}, {}}};\n", last ? "" : fmt::format("if (i <= {}) ", i),
                    static_cast<u32>(shape.diffusion), shape.jumps, shape.dividends, shape.quanto, shape.moderate);
  }
  return text + "  }\n";
}

// Six draws bring MRG32k3a's state back to the same registers, and leave no half-used pair.
u32 unrolled_steps(const Batch& batch) {
  std::size_t instructions = 0;
  for (const Batch::Event& event : batch.events) {
    if (event.cadence != Cadence::last_step) instructions += event.code->instructions.size();
  }
  if (batch.steps() == 1 || batch.generator == Generator::sobol || batch.step_draws > 7 || instructions > 200) return 1;
  if (batch.step_draws <= 2 && instructions <= 40) return 6 / batch.step_draws;
  return 1 + batch.step_draws % 2;
}

}  // namespace

bool is_ladder(const Batch& batch) { return batch.trades.size() > most_fused_trades; }

std::string shape_source(const Batch& batch) {
  u32 most_factors = 0;
  for (const AssetShape shape : batch.assets) most_factors = std::max(most_factors, shape.factors());
  const bool shared_streams = batch.lane_samples() > 1;
  const std::initializer_list<std::pair<const char*, u32>> constants = {
      {"assets", batch.asset_count()},
      {"twins", batch.twins},
      {"bridge_slots", (batch.bridge.slots + 3) / 4 * 4},
      {"padded", batch.generator == Generator::sobol && batch.path_draws() > sobol_dimensions},
      {"most_factors", most_factors},
      {"own_draws", batch.own_draws},
      {"step_draws", batch.step_draws},
      {"states", batch.states},
      {"row_size", batch.row_size},
      {"terms_size", batch.terms_size},
      {"anchor", Batch::anchor_term},
      {"correlation", batch.correlation_offset()},
      {"first_states", batch.states_offset()},
      {"one_step", batch.steps() == 1},
      {"shared_streams", shared_streams},
      {"fused_trades", is_ladder(batch) ? 0 : (batch.trades.size() == 1 ? 1 : most_fused_trades)},
      {"unrolled_assets", batch.asset_count() <= most_unrolled_assets ? batch.asset_count() : 1},
      {"unrolled_steps", unrolled_steps(batch)},
      {"unrolled_paths", shared_streams && batch.path_draws() == 1 ? 2 : 1},
  };
  std::string text = "struct Shape {\n";
  for (const auto& [name, value] : constants) text += fmt::format("  static constexpr u32 {} = {};\n", name, value);
  return text + asset_function(batch) + events_function(batch, false) + events_function(batch, true) +
         settle_function(batch) + "};\n";
}

std::string kernel_source(const Batch& batch, u32 block_size) {
  constexpr std::array sources = {"MrgSource", "TwisterSource", "TwisterSource", "PhiloxSource", "SobolSource<Shape>"};
  const std::string kernel = fmt::format("extern \"C\" __global__ void __launch_bounds__({})", block_size);
  const std::string settle =
      kernel + " settle(const __grid_constant__ Launch launch, u32 teams) { settle_ladder<Shape>(launch, teams); }\n";
  return fmt::format(
      "#define LOCKSTEP_STAGED_TABLES\n#include \"engine/cuda/kernel/ladder.cuh\"\nnamespace lockstep {{\n{}"
      "{} price(const __grid_constant__ Launch launch) {{ price_paths<Shape, {}>(launch); }}\n{}}}\n",
      shape_source(batch), kernel, sources.at(static_cast<std::size_t>(batch.generator)),
      is_ladder(batch) ? settle : "");
}

}  // namespace lockstep
