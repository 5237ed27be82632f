// A CUDA driver whose GPUs are the words of FAKE_GPUS, and whose kernels do nothing, so that each fails its trial.
// A word is h100, volta or pascal. An H100 may instead be busy or prohibited, or drive a display.
// It supports CUDA 13 whatever the toolkit is, so that there is a choice of NVRTC.
#include <cuda.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace {

std::vector<std::string> gpus() {
  const char* given = std::getenv("FAKE_GPUS");
  std::istringstream words(given != nullptr ? given : "");
  return {std::istream_iterator<std::string>(words), {}};
}

template <class T, class Value>
CUresult answer(T* where, Value value) {
  *where = value;
  return CUDA_SUCCESS;
}

template <class Handle>
CUresult any_handle(Handle* where) {
  static int object = 0;
  return answer(where, reinterpret_cast<Handle>(&object));
}

CUresult done(const void* /*result*/ = nullptr) { return CUDA_SUCCESS; }

void* on_host(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr): the driver's form of a pointer
}

int attribute(CUdevice_attribute which, const std::string& gpu) {
  switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return gpu == "pascal" ? 6 : (gpu == "volta" ? 7 : 9);
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: return gpu == "display" ? 1 : 0;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 132;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 1'980'000;
    case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: return 2;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE: return gpu == "prohibited" ? CU_COMPUTEMODE_PROHIBITED : 0;
    default: return 0;
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned) { return done(); }
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }  // NVRTC asks
CUresult cuDriverGetVersion(int* version) { return answer(version, std::max(CUDA_VERSION, 13'000)); }
CUresult cuGetErrorString(CUresult, const char** text) { return answer(text, "busy or unavailable"); }
CUresult cuDeviceGetCount(int* count) { return answer(count, static_cast<int>(gpus().size())); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return answer(device, ordinal); }
CUresult cuDeviceGetName(char* name, int room, CUdevice device) {
  return done(std::strncpy(name, gpus().at(device).c_str(), room - 1));
}
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) { return answer(uuid->bytes, static_cast<char>(device)); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  return answer(value, attribute(which, gpus().at(device)));
}
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice) { return answer(bytes, std::size_t{80} << 30); }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return gpus().at(device) == "busy" ? CUDA_ERROR_DEVICE_UNAVAILABLE : any_handle(context);
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return done(); }
CUresult cuCtxPushCurrent(CUcontext) { return done(); }
CUresult cuCtxPopCurrent(CUcontext*) { return done(); }
CUresult cuModuleLoadData(CUmodule* module, const void*) { return any_handle(module); }
CUresult cuModuleUnload(CUmodule) { return done(); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char*) { return any_handle(function); }
CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  return answer(address, reinterpret_cast<CUdeviceptr>(std::calloc(bytes, 1)));
}
CUresult cuMemFree(CUdeviceptr address) {
  std::free(on_host(address));
  return done();
}
CUresult cuMemHostRegister(void*, std::size_t, unsigned) { return done(); }
CUresult cuMemHostUnregister(void*) { return done(); }
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t bytes, CUstream) {
  return done(std::memset(on_host(to), value, bytes));
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream) {
  return done(std::memcpy(on_host(to), from, bytes));
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream) {
  return done(std::memcpy(to, on_host(from), bytes));
}
CUresult cuStreamCreate(CUstream* stream, unsigned) { return any_handle(stream); }
CUresult cuStreamDestroy(CUstream) { return done(); }
CUresult cuStreamSynchronize(CUstream) { return done(); }
CUresult cuStreamQuery(CUstream) { return done(); }
CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream,
                        void**, void**) {
  return done();
}
// NOLINTEND(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name)
