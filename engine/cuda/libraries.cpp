// Loads the libraries, and turns their status codes into exceptions.
#include "engine/cuda/libraries.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <numeric>

namespace lockstep {
namespace {

constexpr int newest_cuda = std::max(13, CUDA_VERSION / 1000);

void* load(const std::string& name) { return ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL); }

bool has_volta() {
  int count = 0;
  if (driver().cuInit(0) != CUDA_SUCCESS || driver().cuDeviceGetCount(&count) != CUDA_SUCCESS) return false;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (const int found = architecture_of(device_at(ordinal)); found >= 70 && found < 75) return true;
  }
  return false;
}

// The major versions that the driver supports, best first. CUDA 13 has dropped Volta, but its drivers have not.
std::vector<int> usable_cudas() {
  int newest = newest_cuda;
  bool prefers_oldest = false;
  try {
    newest = std::clamp(driver_cuda(), oldest_cuda, newest_cuda);
    prefers_oldest = has_volta();
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): kernels can be compiled where there is no driver
  }
  std::vector<int> cudas(newest - oldest_cuda + 1);
  std::iota(cudas.begin(), cudas.end(), oldest_cuda);
  if (!prefers_oldest) std::ranges::reverse(cudas);
  return cudas;
}

}  // namespace

SharedLibrary SharedLibrary::open_driver() {
  void* const handle = load("libcuda.so.1");
  if (handle == nullptr) throw DeviceError(fmt::format("CUDA is not available: {}", ::dlerror()));
  return SharedLibrary(handle);
}

SharedLibrary SharedLibrary::open_nvrtc() {
  const std::vector<int> cudas = usable_cudas();
  for (const int cuda : cudas) {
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
      cudas.front(), cudas.front() == oldest_cuda ? "cuda12" : "cuda"));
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

CUdevice device_at(int ordinal) {
  CUdevice device = 0;
  check(driver().cuDeviceGet(&device, ordinal));
  return device;
}

int attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, which, device));
  return value;
}

int architecture_of(CUdevice device) {
  return 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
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
