// Recognises a script that is nothing but a call or a put with early exercise, however it spells that.
#pragma once

#include "engine/program/level.hpp"
#include "engine/program/pool.hpp"

namespace lockstep {

// If it is one on a single asset, its right gets a VanillaOption. The payoff is not yet seasoned.
void recognise_vanilla(Payoff& payoff, const Level& level, Pool& pool);

}  // namespace lockstep
