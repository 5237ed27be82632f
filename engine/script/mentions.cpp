// These words are not reserved, so each counts only where a variable of that name could not stand.
#include "engine/script/mentions.hpp"

namespace lockstep {

std::optional<int> side_of_price(const Token* name) {
  const int side = int{name->is("highest")} - int{name->is("lowest")};
  return (side != 0 || name->is("spot")) && name[1].is("(") ? std::optional(side) : std::nullopt;
}

std::optional<Party> party_with_right(const Token* first) {
  if ((!first->is("holder") && !first->is("issuer")) || !first[1].is("may")) return std::nullopt;
  return first->is("holder") ? Party::holder : Party::issuer;
}

Mentions mentions_in(const std::vector<Token>& tokens) {
  Mentions found;
  for (const Token* token = tokens.data(); token->kind != Token::Kind::end; ++token) {
    if (token->kind != Token::Kind::word) continue;
    found.words.insert(token->text);
    if (const std::optional<Party> party = party_with_right(token)) found.rights.insert(*party);
    found.pays = found.pays || token->is("pay") || !found.rights.empty();
    if (token->is("fx") && token[1].is("(") && token[2].kind == Token::Kind::quoted && token[3].is(",") &&
        token[4].kind == Token::Kind::quoted)
      found.fx_rates.emplace(token[2].text, token[4].text);
    const std::optional<int> side = side_of_price(token);
    if (side && token[2].is(")")) found.prices.insert({std::nullopt, *side});
    if (side && token[2].kind == Token::Kind::quoted) found.prices.insert({token[2].text, *side});
  }
  return found;
}

}  // namespace lockstep
