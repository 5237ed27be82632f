// The sensitivities of a netting set's CVA.
#pragma once

#include "engine/analyses/netting_run.hpp"

namespace lockstep {

// Those that the job asks for. One whose bumped market fails is left out, with a warning.
void add_cva_greeks(const BaseRun& base, const BookedSet& set, const SetEstimates& estimates, Runner& runner,
                    Exposure& exposure);

std::size_t cva_bump_count(const Book& book, const BookedSet& set);  // of the simulations that those take

}  // namespace lockstep
