// Finds the GPUs.
#include <fmt/format.h>

#include <array>
#include <bit>

#include "engine/cuda/backend.hpp"
#include "engine/cuda/libraries.hpp"

namespace lockstep {
namespace {

Gpu describe(int ordinal) {
  CUdevice device = 0;
  check(driver().cuDeviceGet(&device, ordinal));
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(driver().cuDeviceGetAttribute(&value, which, device));
    return value;
  };
  std::array<char, 256> name{};
  std::size_t memory = 0;
  check(driver().cuDeviceGetName(name.data(), name.size(), device));
  check(driver().cuDeviceTotalMem(&memory, device));
  CUuuid uuid = {};
  check(driver().cuDeviceGetUuid_v2(&uuid, device));
  return {name.data(),
          10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), memory,
          fmt::format("{:02x}", fmt::join(std::bit_cast<std::array<unsigned char, sizeof uuid>>(uuid), ""))};
}

}  // namespace

std::vector<Gpu> list_gpus() {
  check(driver().cuInit(0));
  int version = 0;
  check(driver().cuDriverGetVersion(&version));
  if (version / 1000 < CUDA_VERSION / 1000) {
    throw DeviceError(
        fmt::format("the driver supports CUDA {}, and this build needs {}", version / 1000, CUDA_VERSION / 1000));
  }
  int count = 0;
  check(driver().cuDeviceGetCount(&count));
  std::vector<Gpu> gpus(count);
  for (int i = 0; i < count; ++i) gpus[i] = describe(i);
  return gpus;
}

}  // namespace lockstep
