// The scratch holds a vector for each instruction of the preamble, then what machine code spills, and then rows.
#include "engine/cpu/routine.hpp"

#include <algorithm>
#include <utility>

#include "engine/cpu/machine_code.hpp"

namespace lockstep {
namespace {

std::span<const u32> operands_in(const Instruction& instruction) {
  return {instruction.operands, static_cast<std::size_t>(operand_count(instruction.op))};
}

template <class Item>
Items<Item> items_of(const std::vector<Item>& items) {
  return {items.data(), static_cast<u32>(items.size())};
}

}  // namespace

Routine::Routine(const Code& code, const WalkStages& stages, Form form) : code_(&code) {
  std::vector<u32> body;
  const Runs runs = cut_into_passes(form, body);
  place_results(runs);
  first_row_ = preamble_.size() * stages.width;
  passes_.reserve(runs.size());
  for (const std::span<const u32> run : runs) passes_.push_back({run.front()});
  if (std::ranges::any_of(runs, [](std::span<const u32> run) { return run.size() > 1; })) compile(runs, stages);
}

Routine::Runs Routine::cut_into_passes(Form form, std::vector<u32>& body) {
  const std::size_t size = code_->instructions.size();
  Runs runs;
  runs.reserve(size);
  body.reserve(size);
  preamble_.reserve(size);
  bool may_join = false;
  for (u32 i = 0; i < size; ++i) {
    const Instruction& instruction = code_->instructions[i];
    const bool is_input = operand_count(instruction.op) == 0;
    const auto is_uniform = [&](u32 operand) { return is_uniform_[operand]; };
    is_uniform_.push_back(instruction.op != Op::state && !is_random_input(instruction.op) &&
                          instruction.stores == Instruction::none &&
                          std::ranges::all_of(operands_in(instruction), is_uniform));
    if (is_input || is_uniform_.back()) {
      preamble_.push_back(i);
      continue;
    }
    const bool is_cheap = form == Form::compiled && has_machine_code(instruction.op);
    if (!may_join || !is_cheap) runs.emplace_back();
    body.push_back(i);
    runs.back() = std::span(body).last(runs.back().size() + 1);
    may_join = is_cheap;
  }
  return runs;
}

// A result needs a row only if it is read outside its pass. Few rows stay in the cache, so each is used again.
void Routine::place_results(const Runs& runs) {
  const std::vector<Instruction>& instructions = code_->instructions;
  std::vector<u32> last_reads(instructions.size());
  for (u32 i = 0; i < instructions.size(); ++i) {
    for (const u32 operand : operands_in(instructions[i])) last_reads[operand] = i;
  }
  Code::each_root(*code_, [&](u32 root) { last_reads[root] = Instruction::none; });

  std::vector<u32> rows(instructions.size(), Instruction::none);
  std::vector<u32> free;
  placements_.reserve(instructions.size());
  for (const std::span<const u32> run : runs) {
    for (const u32 i : run) {
      for (const u32 operand : operands_in(instructions[i])) {
        if (last_reads[operand] == i && rows[operand] != Instruction::none)
          free.push_back(std::exchange(rows[operand], Instruction::none));
      }
      if (instructions[i].stores != Instruction::none) {
        placements_.push_back({i, true, instructions[i].stores});
      } else if (last_reads[i] > run.back()) {
        if (free.empty()) free.push_back(rows_++);
        placements_.push_back({i, false, rows[i] = free.back()});
        free.pop_back();
      }
    }
  }
}

void Routine::compile(const Runs& runs, const WalkStages& stages) {
  Homes homes(code_->instructions.size());
  const auto in_row = [](u32 position) { return x86::InRow{static_cast<u32>(position * sizeof(Operand))}; };
  const auto bytes_of = [](u64 doubles) { return static_cast<u32>(doubles * sizeof(double)); };
  for (u64 n = 0; n < preamble_.size(); ++n) {
    const u32 i = preamble_[n];
    homes[i] = is_uniform_[i] ? x86::Memory(x86::InScratch{bytes_of(n * stages.width)}) : in_row(i);
  }
  for (const Placement& placed : placements_) homes[placed.instruction] = in_row(placed.instruction);

  x86::Assembler out(stages.register_bytes);
  const u32 first_spill = bytes_of(first_row_);
  std::vector<std::size_t> starts(runs.size());
  for (std::size_t k = 0; k < runs.size(); ++k) {
    if (runs[k].size() == 1) continue;
    starts[k] = out.begin_function();
    first_row_ =
        std::max<u64>(first_row_, write_machine_code(*code_, runs[k], homes, first_spill, out) / sizeof(double));
    out.end_function();
  }
  machine_code_ = x86::make_executable(out.bytes());
  is_runnable_ = machine_code_ != nullptr;
  for (std::size_t k = 0; k < runs.size() && is_runnable_; ++k) {
    if (runs[k].size() > 1)
      passes_[k].machine_code = reinterpret_cast<decltype(Pass::machine_code)>(machine_code_.get() + starts[k]);
  }
}

Invocation Routine::invocation(const double* constants, const double* columns, double* states, double* scratch,
                               Operand* results) const {
  return {.instructions = code_->instructions.data(),
          .preamble = items_of(preamble_),
          .placements = items_of(placements_),
          .passes = items_of(passes_),
          .first_row = first_row_,
          .constants = constants,
          .columns = columns,
          .states = states,
          .scratch = scratch,
          .results = results};
}

}  // namespace lockstep
