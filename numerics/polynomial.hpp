// Where each processor keeps the coefficients and tables, and Horner's rule over them.
#pragma once

#include "numerics/coefficients.hpp"
#include "numerics/lane.hpp"

namespace lockstep {

inline constexpr Coefficients host_coefficients;
inline constexpr Tables host_tables;

#if defined(__CUDACC__)
// Not const: as a literal, a double costs two moves at each use, and from constant memory it is a plain operand.
static __constant__ Coefficients device_coefficients = host_coefficients;
static __device__ const Tables device_tables = host_tables;
#endif

#if defined(__CUDACC__) && defined(LOCKSTEP_STAGED_TABLES)
alignas(Tables) static __shared__ double staged_tables[sizeof(Tables) / sizeof(double)];

// With LOCKSTEP_STAGED_TABLES defined, tables are read from shared memory, and all threads of a block call this first.
__device__ __forceinline__ void stage_tables() {
  for (u32 i = threadIdx.x; i < sizeof(Tables) / sizeof(double); i += blockDim.x) {
    staged_tables[i] = reinterpret_cast<const double*>(&device_tables)[i];
  }
  __syncthreads();
}
#endif

LOCKSTEP_INLINE const Coefficients& coefficients() {
#if defined(__CUDA_ARCH__)
  return device_coefficients;
#else
  return host_coefficients;
#endif
}

LOCKSTEP_INLINE const Tables& tables() {
#if defined(__CUDA_ARCH__) && defined(LOCKSTEP_STAGED_TABLES)
  return *reinterpret_cast<const Tables*>(staged_tables);
#elif defined(__CUDA_ARCH__)
  return device_tables;
#else
  return host_tables;
#endif
}

// c[0] + c[1] x + c[2] x^2 + ...
template <class Real, int terms>
LOCKSTEP_INLINE Real horner(const double (&c)[terms], Real x) {
  Real sum = c[terms - 1];
  LOCKSTEP_UNROLL
  for (int i = terms - 2; i >= 0; --i) sum = fma(sum, x, c[i]);
  return sum;
}

}  // namespace lockstep
