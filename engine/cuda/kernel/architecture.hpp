// What a kernel knows of the GPU that it is compiled for.
#pragma once

#include "numerics/lane.hpp"

namespace lockstep {

inline constexpr u32 whole_warp = 0xffffffffU;

// On these, a double-precision instruction costs half of a wide integer product.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
inline constexpr bool has_fast_doubles = true;
#else
inline constexpr bool has_fast_doubles = false;
#endif

}  // namespace lockstep
