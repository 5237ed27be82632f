// The adjoint of a code, as another code.
#pragma once

#include <functional>

#include "engine/program/pool.hpp"

namespace lockstep {

// The reversed code's states are registers. The first are the states as they stood before the event.
struct ReverseLayout {
  u32 first_state_adjoint;
  u32 seed;                                       // the adjoint of a settlement's value
  u32 first_column;                               // it sets these, one for each of Reversed::columns
  std::function<u32(Op op, u32 asset)> of_input;  // it adds to these
};

struct Reversed {
  const Code* code;
  Series constants;
  std::vector<u32> columns;      // that depend on the market
  std::vector<u32> states_read;  // of those before the event
};

Reversed reversed(const Event& event, u32 states, const ReverseLayout& layout, Pool& pool);

}  // namespace lockstep
