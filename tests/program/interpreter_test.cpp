// The CPU's interpreter, with its shared rows and its machine code, against one instruction at a time.
#include <cmath>
#include <random>

#include "engine/cpu/calculator.hpp"
#include "engine/cpu/simd.hpp"
#include "engine/program/expr.hpp"
#include "tests/support/processors.hpp"

namespace lockstep::test {
namespace {

constexpr u32 states = 8;

// Half of the operands are the latest result, as in a nested formula. The longest have more results than registers.
Code random_code(std::mt19937& random, Recorder& recorder) {
  constexpr std::array ops = {Op::add,      Op::multiply, Op::min,   Op::max,    Op::less,   Op::less_equal,
                              Op::subtract, Op::divide,   Op::equal, Op::select, Op::select, Op::fma,
                              Op::negate,   Op::abs,      Op::sqrt,  Op::round};
  std::vector<Expr> values = {recorder.input(Op::column, 0), recorder.input(Op::column, 1)};
  for (u32 state = 0; state < states; ++state) values.push_back(recorder.input(Op::state, state));
  const auto any_value = [&] { return values[random() % values.size()]; };
  for (auto left = 2 + random() % (random() % 4 == 0 ? 1500 : 30); left > 0; --left) {
    const Op op = ops.at(random() % ops.size());
    const Expr first = any_value();
    const Expr second = random() % 2 == 0 ? values.back() : any_value();
    const Expr third = any_value();
    // Rounding is interpreted, so it is kept rare.
    if (op != Op::round || random() % 20 == 0) values.push_back(Expr::of(op, first, second, third));
  }
  for (u32 state = 0; state < states; ++state) recorder.store(state, any_value());
  Expr positives = 0;
  for (std::size_t i = values.size(); i-- > 0;) positives += values[i] > 0;
  recorder.output(values.size() % 2 == 0 ? positives : values.back());
  return recorder.finish();
}

// Returns the output, and changes the states.
double evaluate(const Code& code, std::span<const double> columns, std::span<double> held) {
  std::vector<double> results;
  for (const auto& [op, operands, stores] : code.instructions) {
    if (operand_count(op) == 0) {
      results.push_back(op == Op::literal ? literal_value(operands[0])
                                          : (op == Op::state ? held[operands[0]] : columns[operands[0]]));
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
  const auto is_same = [](double a, double b) { return bits_of(a) == bits_of(b) || (std::isnan(a) && std::isnan(b)); };
  for (int program = 0; program < 600; ++program) {
    Recorder recorder;
    const Code code = random_code(random, recorder);
    const std::array columns = {number(), number()};
    Calculator calculator(code, states, stages_of(GetParam()),
                          program % 3 == 0 ? lockstep::Interpreter::usual_patience : 0);
    std::vector<std::array<double, states>> held(tile_lanes);
    for (u32 lane = 0; lane < tile_lanes; ++lane) {
      for (u32 state = 0; state < states; ++state) calculator.state(state)[lane] = held[lane].at(state) = number();
    }
    const Operand output = *calculator.run(recorder.constants().data(), columns.data());
    for (u32 lane = 0; lane < tile_lanes; ++lane) {
      ASSERT_TRUE(is_same(output[lane], evaluate(code, columns, held[lane]))) << "program " << program;
      for (u32 state = 0; state < states; ++state)
        ASSERT_TRUE(is_same(calculator.state(state)[lane], held[lane].at(state))) << "program " << program;
    }
  }
}

}  // namespace
}  // namespace lockstep::test
