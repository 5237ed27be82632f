// Declares what a CUDA compiler has built in, so that clang-tidy can read kernels as plain C++.
#pragma once

#include <cuda_runtime.h>
#define QUALIFIERS static inline
#include <curand_kernel.h>

#include <algorithm>

#define __CUDACC__
#define __launch_bounds__(...)
#define LOCKSTEP_STAGED_TABLES
#define LOCKSTEP_SLOTS 64
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
using std::min;
void __syncthreads();
int __syncthreads_or(bool vote);
double normcdf(double x);
unsigned __match_any_sync(unsigned lanes, unsigned value);
unsigned __ballot_sync(unsigned lanes, int vote);
int __any_sync(unsigned lanes, int vote);
int __all_sync(unsigned lanes, int vote);
unsigned __isGlobal(const void* pointer);
unsigned __ffs(unsigned bits);
int __popc(unsigned bits);
template <class T, class U>
T atomicAdd(T* to, U value);
template <class T>
T atomicMax(T* to, T value);
template <class T>
T atomicXor(T* to, T value);
template <class T>
T __ldg(const T* from);
template <class T>
T __ldcs(const T* from);
template <class T>
T __shfl_sync(unsigned lanes, T value, int source);
template <class T>
T __shfl_xor_sync(unsigned lanes, T value, unsigned stride);
template <class T>
T __shfl_down_sync(unsigned lanes, T value, unsigned stride);
