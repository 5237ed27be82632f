// A kernel that runs the elementary functions. The test puts tests/numerics/functions.hpp in front of it.
extern "C" __global__ void evaluate(lockstep::test::Function function, double* values) {
  double& value = values[blockIdx.x * blockDim.x + threadIdx.x];
  value = lockstep::test::evaluate(function, value);
}
