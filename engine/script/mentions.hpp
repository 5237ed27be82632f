// What a script's statements mention. It must be known before any of them is compiled.
#pragma once

#include <optional>
#include <set>

#include "engine/script/tokens.hpp"
#include "lockstep/instruments.hpp"

namespace lockstep {

// A call of spot, lowest or highest.
struct PriceMention {
  std::optional<std::string_view> asset;  // none for the underlying
  int side;                               // 1 for the highest, -1 for the lowest, and 0 for the spot

  auto operator<=>(const PriceMention&) const = default;
};

// These are views of the statements' text.
struct Mentions {
  std::set<PriceMention> prices;
  std::set<std::pair<std::string_view, std::string_view>> fx_rates;
  std::set<std::string_view> words;
  std::set<Party> rights;
  bool pays = false;  // or may
};

Mentions mentions_in(const std::vector<Token>& tokens);

// Each is given the token to look at, which is followed by at least the end.
std::optional<int> side_of_price(const Token* name);  // as in PriceMention
std::optional<Party> party_with_right(const Token* first);

}  // namespace lockstep
