// Loads the libraries, and turns their status codes into exceptions.
#include "engine/cuda/libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

namespace lockstep {

SharedLibrary::SharedLibrary(const char* name) : handle_(::dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw DeviceError(fmt::format("CUDA is not available: {}", ::dlerror()));
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = ::dlsym(handle_, name);
  if (address == nullptr) throw DeviceError(fmt::format("this CUDA installation is too old: it lacks {}", name));
  return address;
}

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

const Nvrtc& nvrtc() {
  static const Nvrtc loaded;
  return loaded;
}

void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw OutOfGpuMemory("the GPU is out of memory");
  const char* text = nullptr;
  driver().cuGetErrorString(result, &text);
  throw DeviceError(fmt::format("CUDA error {}: {}", static_cast<int>(result), text != nullptr ? text : "unknown"));
}

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) throw DeviceError(fmt::format("NVRTC: {}", nvrtc().nvrtcGetErrorString(result)));
}

}  // namespace lockstep
