// Run-time dispatch between instruction sets.
#include "engine/cpu/simd.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep {

std::vector<Simd> supported_simd() {
  std::vector<Simd> supported = {Simd::scalar};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) supported.push_back(Simd::avx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    supported.push_back(Simd::avx512);
  }
#elif defined(__aarch64__)
  supported.push_back(Simd::neon);
#endif
  return supported;
}

Simd choose_simd(Simd wanted) {
  const std::vector<Simd> supported = supported_simd();
  if (wanted == Simd::automatic) return supported.back();
  if (std::find(supported.begin(), supported.end(), wanted) != supported.end()) return wanted;
  throw DeviceError(
      fmt::format("this processor lacks {}; its best is {}", to_string(wanted), to_string(supported.back())));
}

const Stages& stages_of([[maybe_unused]] Simd supported) {
#if defined(__x86_64__)
  if (supported == Simd::avx512) return avx512_stages();
  if (supported == Simd::avx2) return avx2_stages();
#elif defined(__aarch64__)
  if (supported == Simd::neon) return neon_stages();
#endif
  return scalar_stages();
}

}  // namespace lockstep
