// The parts of a calibration that its JSON and the report share.
#pragma once

#include "engine/write/json.hpp"
#include "lockstep/calibration.hpp"

namespace lockstep {

// In the shape of a job's `model`, without any surface.
Json model_json(const Model& model);

}  // namespace lockstep
