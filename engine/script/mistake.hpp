// The first fault in a script's text, which ends its compilation.
#pragma once

#include <fmt/format.h>

#include "engine/script/tokens.hpp"

namespace lockstep {

struct Mistake {
  std::size_t offset;
  std::string cause;
};

template <class... Arguments>
[[noreturn]] void fail(const Token& token, fmt::format_string<Arguments...> cause, Arguments&&... arguments) {
  throw Mistake{token.offset, fmt::format(cause, std::forward<Arguments>(arguments)...)};
}

}  // namespace lockstep
