// What the driver says of a GPU, beyond what list_gpus gives.
#pragma once

#include "engine/cuda/rates.hpp"

namespace lockstep {

GpuRates rates_of(int ordinal);

}  // namespace lockstep
