// Where each processor keeps the coefficients and tables, and Horner's rule over them.
#pragma once

#include "numerics/coefficients.hpp"
#include "numerics/coefficients_single.hpp"
#include "numerics/single.hpp"

namespace lockstep {

struct AllTables {
  Tables doubles;
  SingleTables floats;
};

inline constexpr Coefficients host_coefficients;
inline constexpr AllTables host_tables;

#if defined(__CUDACC__)
// Not const: as a literal, a double costs two moves at each use, and from constant memory it is a plain operand.
static __constant__ Coefficients device_coefficients = host_coefficients;
static __device__ const AllTables device_tables = host_tables;
#endif

#if defined(__CUDACC__) && defined(LOCKSTEP_STAGED_TABLES)
alignas(AllTables) static __shared__ u64 staged_tables[sizeof(AllTables) / sizeof(u64)];

// With LOCKSTEP_STAGED_TABLES defined, tables are read from shared memory, and all threads of a block call this first.
__device__ __forceinline__ void stage_tables() {
  LOCKSTEP_UNROLL_BY(1)
  for (u32 i = threadIdx.x; i < sizeof(AllTables) / sizeof(u64); i += blockDim.x) {
    staged_tables[i] = reinterpret_cast<const u64*>(&device_tables)[i];
  }
  __syncthreads();
}
#endif

template <class Real = double>
LOCKSTEP_INLINE decltype(auto) coefficients() {
  if constexpr (is_single<Real>) {
    return SingleCoefficients();  // a float fits in an instruction
  } else {
#if defined(__CUDA_ARCH__)
    return (device_coefficients);
#else
    return (host_coefficients);
#endif
  }
}

template <class Real>
LOCKSTEP_INLINE const auto& tables() {
#if defined(__CUDA_ARCH__) && defined(LOCKSTEP_STAGED_TABLES)
  const AllTables& all = *reinterpret_cast<const AllTables*>(staged_tables);
#elif defined(__CUDA_ARCH__)
  const AllTables& all = device_tables;
#else
  const AllTables& all = host_tables;
#endif
  if constexpr (is_single<Real>) {
    return all.floats;
  } else {
    return all.doubles;
  }
}

// c[0] + c[1] x + c[2] x^2 + ...
template <class Real, int terms>
LOCKSTEP_INLINE Real horner(const Element<Real> (&c)[terms], Real x) {
  Real sum = c[terms - 1];
  LOCKSTEP_UNROLL
  for (int i = terms - 2; i >= 0; --i) sum = fma(sum, x, c[i]);
  return sum;
}

}  // namespace lockstep
