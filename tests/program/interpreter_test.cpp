// The CPU's interpreter, with its shared rows and fused pairs, against one instruction at a time.
#include <random>

#include "engine/cpu/calculator.hpp"
#include "engine/cpu/simd.hpp"
#include "engine/program/expr.hpp"
#include "tests/support/processors.hpp"

namespace lockstep::test {
namespace {

constexpr u32 states = 3;

// Half of the operands are the latest result, as in a nested formula.
Code random_code(std::mt19937& random, Recorder& recorder) {
  constexpr std::array ops = {Op::add, Op::multiply, Op::min, Op::max, Op::less, Op::less_equal, Op::subtract};
  std::vector<Expr> values = {recorder.input(Op::column, 0), recorder.input(Op::column, 1)};
  for (u32 state = 0; state < states; ++state) values.push_back(recorder.input(Op::state, state));
  const auto any_value = [&] { return values[random() % values.size()]; };
  for (int i = 0; i < 12; ++i) {
    const Op op = ops.at(random() % ops.size());
    const Expr first = any_value();
    values.push_back(Expr::of(op, first, random() % 2 == 0 ? values.back() : any_value()));
  }
  for (u32 state = 0; state < states; ++state) recorder.store(state, any_value());
  recorder.output(values.back());
  return recorder.finish();
}

// Returns the output, and changes the states.
double evaluate(const Code& code, std::span<const double> columns, std::span<double> held) {
  std::vector<double> results;
  for (const auto& [op, operands, stores] : code.instructions) {
    if (operand_count(op) == 0) {
      results.push_back(op == Op::state ? held[operands[0]] : columns[operands[0]]);
    } else {
      results.push_back(compute(op, results[operands[0]], results[operands[1]], results[operands[2]]));
    }
    if (stores != Instruction::none) held[stores] = results.back();
  }
  return results[code.outputs.front()];
}

using Interpreter = OnEachInstructionSet;
INSTANTIATE_TEST_SUITE_P(, Interpreter, Interpreter::all(), Interpreter::name);

TEST_P(Interpreter, RandomProgramsGiveWhatTheirInstructionsDo) {
  std::mt19937 random(7);
  const auto number = [&] { return static_cast<double>(random() % 9) / 3 - 1; };  // so few that some tie
  std::ptrdiff_t fused = 0;
  for (int program = 0; program < 1000; ++program) {
    Recorder recorder;
    const Code code = random_code(random, recorder);
    fused += std::ranges::count(code.instructions, Instruction::none, &Instruction::slot);
    const std::array columns = {number(), number()};
    Calculator calculator(code, states, stages_of(GetParam()));
    std::vector<std::array<double, states>> held(tile_lanes);
    for (u32 lane = 0; lane < tile_lanes; ++lane) {
      for (u32 state = 0; state < states; ++state) calculator.state(state)[lane] = held[lane].at(state) = number();
    }
    const Operand output = *calculator.run(recorder.constants().data(), columns.data());
    for (u32 lane = 0; lane < tile_lanes; ++lane) {
      ASSERT_EQ(output[lane], evaluate(code, columns, held[lane])) << "program " << program;
      for (u32 state = 0; state < states; ++state)
        ASSERT_EQ(calculator.state(state)[lane], held[lane].at(state)) << "program " << program;
    }
  }
  EXPECT_GT(fused, 200);
}

}  // namespace
}  // namespace lockstep::test
