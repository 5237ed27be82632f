// Turns programs into straight-line C++.
#include "engine/cuda/source.hpp"

#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "engine/cuda/kernel/launch.hpp"
#include "engine/plan/sweep.hpp"

namespace lockstep {
namespace {

using Cadence = Batch::PlacedEvent::Cadence;

// Where a code finds its inputs, as text.
struct Inputs {
  u32 first_state;
  std::string_view constants;
  u32 first_constant;
  std::string_view columns;
  u32 first_column;
  std::string_view type = "double";  // of its values
  std::set<u32> grown = {};          // the assets whose growth the path holds
};

std::string input(Op op, u32 which, const Inputs& inputs) {
  const auto asset = [&](std::string_view member) { return fmt::format("path.assets[{}].{}", which, member); };
  const auto start = [&](std::string_view member) {
    return fmt::format("given<Real>(reinterpret_cast<const AssetSpot*>(header)[{}].{})", which, member);
  };
  switch (op) {
    case Op::literal: return fmt::format("{:a}", literal_value(which));
    case Op::constant:
      return fmt::format("given<{}>({}[{}])", inputs.type, inputs.constants, inputs.first_constant + which);
    case Op::column: return fmt::format("given<{}>({}[{}])", inputs.type, inputs.columns, inputs.first_column + which);
    case Op::state: return fmt::format("{}(state[{}])", inputs.type, inputs.first_state + which);
    case Op::draw: return fmt::format("path.draws[{}]", which);
    case Op::log_spot: return start("log_spot");
    case Op::growth:
      if (inputs.grown.contains(which)) return fmt::format("path.growths[{}]", which);
      return fmt::format("growth(asset({}).shape, {})", which, asset("log_return"));
    case Op::log_return: return asset("log_return");
    case Op::model_state:
      return fmt::format("path.assets[{}].states[{}]", ModelState::of(which).asset, ModelState::of(which).index);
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
    fmt::format_to(std::back_inserter(text), FMT_COMPILE("      [[maybe_unused]] const {} v{} = "), inputs.type, i);
    text += operand_count(op) == 0 ? input(op, operands[0], inputs)
                                   : fmt::format(FMT_COMPILE("apply<Op{{{}}}>("), static_cast<u32>(op));
    for (int k = 0; k < operand_count(op); ++k)
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("v{}{}"), operands[k],
                     k + 1 < operand_count(op) ? ", " : ")");
    text += ";\n";
    if (stores != Instruction::none) text += fmt::format("      state[{}] = v{};\n", inputs.first_state + stores, i);
  }
  for (const u32 output : code.outputs)
    text += fmt::format("      *path.trace = v{};\n      path.trace += tile_lanes;\n", output);
  return text;
}

std::string when_due(const Batch::PlacedEvent& event, const std::string& body) {
  const std::string guard = fmt::format("if (high_word(step_numbers[{}]) != 0) ", event.columns - 1);
  return fmt::format("    {}{{\n{}    }}\n", event.cadence == Cadence::flagged ? guard : "", body);
}

// `pattern` copies state {1} to or from double {0} of the tape.
std::string taped_states(const Sweep::ReversedEvent& back, std::string_view pattern) {
  std::string text;
  u32 index = back.first_double;
  for (const u32 state : back.states_read) text += fmt::format(fmt::runtime(pattern), index++, state);
  return text;
}

// Those that every step needs are worked out once, for all events and members.
std::set<u32> always_grown(const Batch& batch) {
  std::set<u32> assets;
  for (const Batch::PlacedEvent& event : batch.events) {
    for (const Instruction& instruction : event.code->instructions) {
      if (event.cadence == Cadence::every_step && instruction.op == Op::growth) assets.insert(instruction.operands[0]);
    }
  }
  return assets;
}

std::string grow_function(const Batch& batch) {
  std::string text = "  template <class Path>\n  static LOCKSTEP_INLINE void grow([[maybe_unused]] Path& path) {\n";
  for (const u32 asset : always_grown(batch))
    text += fmt::format("    path.growths[{}] = {};\n", asset, input(Op::growth, asset, {}));
  return text + "  }\n";
}

// A convoy's members have their events at the same steps.
std::string events_function(const Batch& batch, bool last) {
  std::string text = fmt::format(
      "  template <class Each>\n  static LOCKSTEP_INLINE void {}(const double* step_numbers, const Each& each_member) "
      "{{\n",
      last ? "last_events" : "events");
  const std::set<u32> grown = last ? std::set<u32>() : always_grown(batch);
  for (std::size_t i = 0; i < batch.events.size(); ++i) {
    const Batch::PlacedEvent& event = batch.events[i];
    if ((event.cadence == Cadence::last_step) != last) continue;
    const std::string taping =
        batch.sweep ? taped_states(batch.sweep->events[i], "      path.tape_double({0}, state[{1}]);\n") : "";
    const Inputs inputs = {.first_state = event.first_state,
                           .constants = "header",
                           .first_constant = event.constants,
                           .columns = "step_numbers",
                           .first_column = event.columns,
                           .type = "Real",
                           .grown = grown};
    text +=
        when_due(event, fmt::format("    each_member([](auto& path, Real* state, const double* header, const double* "
                                    "step_numbers) LOCKSTEP_INLINE_LAMBDA {{\n{}{}    }});\n",
                                    taping, statements(*event.code, inputs)));
  }
  return text + "  }\n";
}

std::string events_back_function(const Batch& batch, bool last) {
  std::string text = fmt::format(
      "  template <class Path, class Sums>\n  static __device__ __forceinline__ void {}_back(\n"
      "Path& path, double* state, const double* header, const double* step_numbers, const Sums& sums) {{\n",
      last ? "last_events" : "events");
  for (std::size_t i = batch.events.size(); i-- > 0;) {
    const Batch::PlacedEvent& event = batch.events[i];
    const Sweep::ReversedEvent& back = batch.sweep->events[i];
    if ((event.cadence == Cadence::last_step) != last) continue;
    std::string body = taped_states(back, "      state[{1}] = path.doubles[{0} * chunk_lanes];\n") +
                       statements(*back.code, {.first_state = 0,
                                               .constants = "header",
                                               .first_constant = back.first_constant,
                                               .columns = "step_numbers",
                                               .first_column = event.columns});
    for (u32 k = 0; k < back.columns.size(); ++k) {
      body += fmt::format("      sums.number({}, state[{}]);\n", back.first_sum + k,
                          batch.sweep->layout.first_event_column() + k);
    }
    text += when_due(event, body);
  }
  return text + "  }\n";
}

std::string initialiser(const AssetOffsets& at) {
  return fmt::format("{{.asset = {}, .normal = {}, .state = {}, .number = {}, .slope = {}, .sum = {}, .adjoint = {}}}",
                     at.asset, at.normal, at.state, at.number, at.slope, at.sum, at.adjoint);
}

std::string initialiser(const AssetShape& shape) {
  const auto& [earns, forgoes, is_shifted, drivers, later_rates] = shape.links;
  return fmt::format(
      "{{.process = ProcessShape::of<Processes, {}>(), .jumps = {}, .dividends = {}, .quanto = {}, .moderate = {}, "
      ".links = {{{}, {}, {}, {}, {}}}}}",
      shape.process.index, shape.jumps, shape.dividends, shape.quanto, shape.moderate, earns, forgoes, is_shifted,
      drivers, later_rates);
}

std::string initialiser(const SweepLayout& at) {
  return fmt::format(
      "{{.assets = {}, .states = {}, .event_columns = {}, .settlement_columns = {}, .step_draws = {}, "
      ".step_doubles = {}, .last_doubles = {}, .step_sums = {}, .has_bridge = {}}}",
      initialiser(at.assets), at.states, at.event_columns, at.settlement_columns, at.step_draws, at.step_doubles,
      at.last_doubles, at.step_sums, at.has_bridge);
}

std::string sweep_members(const Batch& batch) {
  const Sweep::ReversedEvent& end = batch.sweep->settlement;
  return fmt::format(
      "  static constexpr SweepLayout layout = {};\n{}{}"
      "  static LOCKSTEP_INLINE void settle_back(double* state, const double* header, const double* trade_numbers) {{\n"
      "{}  }}\n",
      initialiser(batch.sweep->layout), events_back_function(batch, false), events_back_function(batch, true),
      statements(*end.code, {.first_state = 0,
                             .constants = "header",
                             .first_constant = end.first_constant,
                             .columns = "trade_numbers",
                             .first_column = Batch::first_constant + batch.settlements[0].columns}));
}

std::string settle_function(const Batch& batch) {
  std::string text =
      "  template <class States>\n  static LOCKSTEP_INLINE double settle(const States& state, const double* "
      "trade_numbers) {\n";
  for (std::size_t i = 0; i < batch.settlements.size(); ++i) {
    const auto& [code, first_state, columns, weight_number, first_counter, counters] = batch.settlements[i];
    const std::string guard = fmt::format("if (trade_numbers[{}] == {}) ", Batch::settlement_number, i);
    const Inputs inputs = {.first_state = first_state,
                           .constants = "trade_numbers",
                           .first_constant = Batch::first_constant,
                           .columns = "trade_numbers",
                           .first_column = Batch::first_constant + columns};
    text += fmt::format("    {}{{\n{}      return v{};\n    }}\n", i + 1 < batch.settlements.size() ? guard : "",
                        statements(*code, inputs), code->value);
  }
  return text + "  }\n";
}

std::string outcomes_function(const Batch& batch) {
  std::string text =
      "  template <class Count>\n  static LOCKSTEP_INLINE void outcomes([[maybe_unused]] const Real* state, "
      "[[maybe_unused]] const Count& count) {\n";
  for (const auto [state, first_counter] : batch.counts)
    text += fmt::format("    count({}, double(state[{}]));\n", first_counter, state);
  return text + "  }\n";
}

std::string segments_functions(const Batch& batch) {
  std::string text =
      "  template <class Visit>\n  static LOCKSTEP_INLINE void each_changing(Real* state, const Visit& visit) {\n";
  for (const u32 state : changing_states(batch)) text += fmt::format("    visit(state[{}]);\n", state);
  text += "  }\n  static LOCKSTEP_INLINE bool is_over(const Real* state, const double* header) {\n    return true";
  u32 range = batch.first_range;
  for (const u32 state : batch.ending_states) {
    text += fmt::format(" && any(is_within(state[{}], given<Real>(header[{}]), given<Real>(header[{}])))", state, range,
                        range + 1);
    range += 2;
  }
  return text + ";\n  }\n";
}

std::string whole_source(std::string_view header, const std::string& body) {
  return fmt::format(
      "#define LOCKSTEP_STAGED_TABLES\n#define LOCKSTEP_STEPS_ONLY\n#include \"engine/cuda/kernel/{}\"\nnamespace "
      "lockstep {{\n{}}}\n",
      header, body);
}

std::string kernel_head(u32 block_size, std::string_view least_blocks = {}) {
  return fmt::format("extern \"C\" __global__ void __launch_bounds__({}{})", block_size, least_blocks);
}

// A run of like assets is one line, so that a loop over them has nothing to look up.
std::string asset_function(const Batch& batch) {
  std::string text = "  static LOCKSTEP_INLINE constexpr AssetLayout asset(u32 i) {\n";
  const std::vector<AssetLayout>& assets = batch.layout.assets;
  for (u32 first = 0, i = 0; i < assets.size(); ++i) {
    const bool last = i + 1 == assets.size();
    if (!last && assets[i].shape.key() == assets[i + 1].shape.key()) continue;
    text +=
        fmt::format("    {}return AssetLayout{{{}, {}}}.after(i - {});\n", last ? "" : fmt::format("if (i <= {}) ", i),
                    initialiser(assets[first].shape), initialiser(assets[first].first), first);
    first = i + 1;
  }
  return text + "  }\n";
}

std::string driver_function(const Batch& batch) {
  std::string text = "  static LOCKSTEP_INLINE constexpr u32 driver([[maybe_unused]] u32 k) { return ";
  for (std::size_t k = 0; k < batch.layout.drivers.size(); ++k)
    text += fmt::format("k == {} ? {} : ", k, batch.layout.drivers[k]);
  return text + "0; }\n";
}

}  // namespace

std::string shape_key(const Batch& batch) {
  Key key;
  key.add(batch.generator, batch.is_single, batch.events.size(), batch.settlements.size());
  for (const auto& [name, value] : shape_constants(batch, {})) key.add(value);
  for (const AssetLayout& asset : batch.layout.assets) key.add(asset.shape.key());
  key.add_all(batch.layout.drivers);
  key.add_all(batch.counts);
  key.add_all(batch.ending_states);
  key.add(batch.first_range);
  std::string codes;
  for (const auto& [code, cadence, first_state, constants, columns] : batch.events) {
    key.add(cadence, first_state, constants, columns);
    codes += code->digest;
  }
  for (const Batch::Settlement& settlement : batch.settlements) {
    key.add(settlement.first_state, settlement.columns);
    codes += settlement.code->digest;
  }
  return key.bytes() + codes + (batch.sweep ? sweep_members(batch) : "");
}

std::string shape_source(const Batch& batch, const KernelForm& form) {
  std::string text = fmt::format("struct Shape {{\n  using Real = {};\n", batch.is_single ? "Single" : "double");
  for (const auto& [name, value] : shape_constants(batch, form))
    text += fmt::format("  static constexpr u32 {} = {};\n", name, value);
  return text + asset_function(batch) + driver_function(batch) + grow_function(batch) + events_function(batch, false) +
         events_function(batch, true) + settle_function(batch) + outcomes_function(batch) +
         (has_segments(batch) ? segments_functions(batch) : "") + (batch.sweep ? sweep_members(batch) : "") + "};\n";
}

std::string kernel_source(const Batch& batch, const KernelForm& form) {
  const auto source = [&] {
    switch (batch.generator) {
      case Generator::mt19937: return "Mt19937";
      case Generator::mt2203: return "Mt2203";
      case Generator::philox: return "Philox";
      case Generator::sobol: return "Sobol";
      case Generator::mrg32k3a: break;
    }
    return "Mrg";
  };
  const std::string head =
      kernel_head(form.block_size, form.block_size == 256 && wants_two_blocks(batch, form.members) ? ", 2" : "");
  std::string text = shape_source(batch, form);
  const auto add = [&](std::string_view name, bool is_packed, const std::string& function,
                       std::string_view number = {}) {
    text += fmt::format("{} {}(const {}{}{}) {{ {}({}{}{}); }}\n", head, name,
                        is_packed ? "Launch* __restrict__ launches" : "__grid_constant__ Launch launch",
                        number.empty() ? "" : ", u32 ", number, function,
                        is_packed ? "packed_launch(launches)" : "launch", number.empty() ? "" : ", ", number);
  };
  if (batch.sweep) {
    if (has_segments(batch))
      add("walk", true, fmt::format("walk_segment<Untaped<Shape>, {}Source<Shape>, true>", source()), "segment");
    add("price", false, fmt::format("tape_paths<Shape, {}Source<Shape>>", source()));
    add("back", false, "walk_back<Shape>");
  } else if (has_segments(batch)) {
    add("walk", true, fmt::format("walk_segment<Shape, {}Source<Shape>>", source()), "segment");
    add("price", true, "price_parked<Shape>");
  } else {
    add("price", form.is_packed, fmt::format("price_paths<Shape, {}Source<Shape>>", source()));
  }
  if (is_ladder(batch)) add("settle", false, "settle_ladder<Shape>", "teams");
  return whole_source(batch.sweep ? "sweep.cuh" : "ladder.cuh", text);
}

std::string panels_source(u32 slots) {
  constexpr u32 fewest_slots = 128;
  return fmt::format(
      "#define LOCKSTEP_STAGED_TABLES\n#define LOCKSTEP_SLOTS {}\n#include \"engine/cuda/kernel/panels.cuh\"\n",
      std::bit_ceil(std::max(slots, fewest_slots)));
}

std::string training_source(const RegressionTask& training) {
  const std::string step = fmt::format(
      "struct Step {{\n  static constexpr u32 basis_size = {}, features = {};\n  template <class Path>\n"
      "  static LOCKSTEP_INLINE void run(Path& path, double* state, const double* numbers) {{\n{}  }}\n}};\n",
      training.basis_size(), training.features(),
      statements(training.step_code(), {.first_state = 0,
                                        .constants = "numbers",
                                        .first_constant = 0,
                                        .columns = "numbers",
                                        .first_column = training.first_column()}));
  return whole_source(
      "train.cuh",
      fmt::format(
          "{}{}{} trace(const __grid_constant__ Launch launch, u64 size) {{ trace_paths<Shape>(launch, size); }}\n"
          "{} back(const __grid_constant__ StepBack step, const double* trace, double* lasting, i64* sums) {{ "
          "step_back<Step>(step, trace, lasting, sums); }}\n",
          shape_source(training.batch(), {.is_training = true}), step, kernel_head(tile_pairs),
          kernel_head(tile_lanes, ", 4")));
}

}  // namespace lockstep
