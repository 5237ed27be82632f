// Reads a job's key `exposure`.
#pragma once

#include "engine/document/fields.hpp"
#include "lockstep/job.hpp"

namespace lockstep {

void read_exposure(const Value& value, ExposureRequest& request);

}  // namespace lockstep
