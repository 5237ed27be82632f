// Reads the Greeks and the scenarios of a job.
#pragma once

#include "engine/document/fields.hpp"

namespace lockstep {

void read_risk(Document& document, Fields& fields, JobSpec& spec);

}  // namespace lockstep
