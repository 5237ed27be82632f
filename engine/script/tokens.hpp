// Cuts a script's text into words, numbers, names in quotes and symbols.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

struct Token {
  enum class Kind { word, number, quoted, symbol, separator, end, invalid };

  Kind kind;
  std::string_view text;  // as typed, less any quotes
  std::size_t offset;

  // Keywords and functions ignore letter case.
  bool is(std::string_view keyword_or_symbol) const;

  std::string describe() const;
};

// The last one has the kind `end`. A separator is a semicolon, or a line break outside brackets.
std::vector<Token> tokenise(std::string_view text);

}  // namespace lockstep
