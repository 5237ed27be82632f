// The CUDA driver and NVRTC, loaded on first use, so that one binary runs with or without them.
#pragma once

#include <cuda.h>
#include <nvrtc.h>

#include <filesystem>

#include "engine/cuda/backend.hpp"

namespace lockstep {

inline constexpr int oldest_cuda = 12;

// Stays loaded for the life of the process. Throws DeviceError.
class SharedLibrary {
 public:
  static SharedLibrary open_driver();
  static SharedLibrary open_nvrtc();  // the newest that suits the driver and the GPUs

  void* symbol(const char* name) const;

  // Its file's name, size and time. The version calls leave out a release's last numbers.
  std::string identity() const;

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}
  std::filesystem::path file() const;

  void* handle_;
};

// cuda.h renames functions to their current versions with macros, so the name is expanded before it is quoted.
#define LOCKSTEP_QUOTE(text) #text
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name being declared
#define LOCKSTEP_ENTRY(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(library.symbol(LOCKSTEP_QUOTE(name)))
// NOLINTEND(bugprone-macro-parentheses)

struct Driver {
  SharedLibrary library = SharedLibrary::open_driver();
  LOCKSTEP_ENTRY(cuInit);
  LOCKSTEP_ENTRY(cuDriverGetVersion);
  LOCKSTEP_ENTRY(cuGetErrorString);
  LOCKSTEP_ENTRY(cuDeviceGetCount);
  LOCKSTEP_ENTRY(cuDeviceGet);
  LOCKSTEP_ENTRY(cuDeviceGetName);
  LOCKSTEP_ENTRY(cuDeviceGetUuid_v2);
  LOCKSTEP_ENTRY(cuDeviceGetAttribute);
  LOCKSTEP_ENTRY(cuDeviceTotalMem);
  LOCKSTEP_ENTRY(cuDevicePrimaryCtxRetain);
  LOCKSTEP_ENTRY(cuDevicePrimaryCtxRelease);
  LOCKSTEP_ENTRY(cuCtxPushCurrent);
  LOCKSTEP_ENTRY(cuCtxPopCurrent);
  LOCKSTEP_ENTRY(cuModuleLoadData);
  LOCKSTEP_ENTRY(cuModuleUnload);
  LOCKSTEP_ENTRY(cuModuleGetFunction);
  LOCKSTEP_ENTRY(cuMemAlloc);
  LOCKSTEP_ENTRY(cuMemFree);
  LOCKSTEP_ENTRY(cuMemHostRegister);
  LOCKSTEP_ENTRY(cuMemHostUnregister);
  LOCKSTEP_ENTRY(cuMemsetD8Async);
  LOCKSTEP_ENTRY(cuMemcpyHtoDAsync);
  LOCKSTEP_ENTRY(cuMemcpyDtoHAsync);
  LOCKSTEP_ENTRY(cuStreamCreate);
  LOCKSTEP_ENTRY(cuStreamDestroy);
  LOCKSTEP_ENTRY(cuStreamSynchronize);
  LOCKSTEP_ENTRY(cuStreamQuery);
  LOCKSTEP_ENTRY(cuLaunchKernel);
};

struct Nvrtc {
  SharedLibrary library = SharedLibrary::open_nvrtc();
  LOCKSTEP_ENTRY(nvrtcVersion);
  LOCKSTEP_ENTRY(nvrtcGetErrorString);
  LOCKSTEP_ENTRY(nvrtcGetNumSupportedArchs);
  LOCKSTEP_ENTRY(nvrtcGetSupportedArchs);
  LOCKSTEP_ENTRY(nvrtcCreateProgram);
  LOCKSTEP_ENTRY(nvrtcDestroyProgram);
  LOCKSTEP_ENTRY(nvrtcCompileProgram);
  LOCKSTEP_ENTRY(nvrtcGetProgramLogSize);
  LOCKSTEP_ENTRY(nvrtcGetProgramLog);
  LOCKSTEP_ENTRY(nvrtcGetCUBINSize);
  LOCKSTEP_ENTRY(nvrtcGetCUBIN);
};

#undef LOCKSTEP_ENTRY
#undef LOCKSTEP_QUOTE

const Driver& driver();
const Nvrtc& nvrtc();

int driver_cuda();  // the major version of CUDA that the driver supports
CUdevice device_at(int ordinal);
int attribute(CUdevice device, CUdevice_attribute which);
int architecture_of(CUdevice device);  // 90 for compute capability 9.0

// Each throws DeviceError for a failure.
void check(CUresult result);
void check(nvrtcResult result);

}  // namespace lockstep
