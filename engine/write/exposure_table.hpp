// The tables of a job's netting sets.
#pragma once

#include "lockstep/write.hpp"

namespace lockstep {

// If they are brief, each has only its largest lines, and says how many it leaves out.
void write_exposure_tables(const Results& results, bool is_brief, const TextSink& sink);

}  // namespace lockstep
