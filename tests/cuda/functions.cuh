// A kernel that runs the elementary functions.
#include "../numerics/functions.hpp"

extern "C" __global__ void evaluate(lockstep::test::Function function, double* values) {
  double& value = values[blockIdx.x * blockDim.x + threadIdx.x];
  value = lockstep::test::evaluate(function, value);
}
