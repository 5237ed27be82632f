// Compiles the statements of one event of a script into a payoff program.
#pragma once

#include "engine/program/builder.hpp"
#include "engine/script/tokens.hpp"
#include "engine/trade/term_sheet.hpp"

namespace lockstep {

struct ScriptEvent {
  const std::vector<Token>& tokens;
  const std::map<std::string, Variable, std::less<>>& state;
  std::map<std::string_view, Expr> terms;            // the parameters and the numbers under `with`, which it cannot set
  std::function<Expr(u32 asset, int side)> extreme;  // see PriceMention
  std::optional<std::vector<double>> payments;       // for each of its times, if they are not those times
  bool has_expired;                                  // so that it has no times, and only its text is checked
  std::size_t operations_left;
  const TermSheet& sheet;
  Place place;       // of its text
  std::string name;  // for the causes of faults on a path
};

// Reports the first fault, if any, at its place in the text.
void compile_statements(const ScriptEvent& event, Moment& now);

bool is_reserved(const Token& word);

}  // namespace lockstep
