// Works out beforehand what an event makes of spots and constants alone, such as a spot over its initial level.
#pragma once

#include "engine/program/pool.hpp"

namespace lockstep {

// `spots` are those of the payoff's assets. In double precision the results keep their bits. Payments are dropped.
void fold_spots(Event& old, std::span<const double> spots, Pool& pool);

}  // namespace lockstep
