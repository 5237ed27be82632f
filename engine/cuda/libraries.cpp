// Loads the libraries, and turns their status codes into exceptions.
#include "engine/cuda/libraries.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

namespace lockstep {
namespace {

constexpr int newest_cuda = std::max(13, CUDA_VERSION / 1000);

void* load(const std::string& name) { return ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL); }

// Kernels can be compiled where there is no driver to run them.
int newest_usable_cuda() {
  try {
    return std::min(driver_cuda(), newest_cuda);
  } catch (const DeviceError&) {
    return newest_cuda;
  }
}

}  // namespace

SharedLibrary SharedLibrary::open_driver() {
  void* const handle = load("libcuda.so.1");
  if (handle == nullptr) throw DeviceError(fmt::format("CUDA is not available: {}", ::dlerror()));
  return SharedLibrary(handle);
}

SharedLibrary SharedLibrary::open_nvrtc() {
  const int newest = newest_usable_cuda();
  for (int cuda = newest; cuda >= oldest_cuda; --cuda) {
    const SharedLibrary library(load(fmt::format("libnvrtc.so.{}", cuda)));
    if (library.handle_ == nullptr) continue;
    // NVRTC opens this by name at its first compilation, and our run path does not reach that call.
    int major = 0;
    int minor = 0;
    reinterpret_cast<decltype(&::nvrtcVersion)>(library.symbol("nvrtcVersion"))(&major, &minor);
    load(library.file().replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)));
    return library;
  }
  throw DeviceError(fmt::format(
      "NVRTC, which compiles the kernels, is not found: put libnvrtc.so.{} in LD_LIBRARY_PATH, or for the Python "
      "package install lockstep-mc[{}]",
      newest, newest == oldest_cuda ? "cuda12" : "cuda"));
}

std::filesystem::path SharedLibrary::file() const {
  const link_map* map = nullptr;
  ::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return map->l_name;
}

std::string SharedLibrary::identity() const {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path real = fs::canonical(file(), ignored);
  return fmt::format("{} {} {}", real.filename().string(), fs::file_size(real, ignored),
                     fs::last_write_time(real, ignored).time_since_epoch().count());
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

int driver_cuda() {
  int version = 0;
  check(driver().cuDriverGetVersion(&version));
  return version / 1000;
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
