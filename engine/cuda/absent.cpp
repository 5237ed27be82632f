// The GPU backend of a build without the CUDA Toolkit.
#include "engine/cuda/backend.hpp"

namespace lockstep {

constexpr const char* absent = "this build of Lockstep was made without the CUDA Toolkit";

std::vector<Gpu> list_gpus() { throw DeviceError(absent); }

std::unique_ptr<GpuBackend> open_gpu(const EngineOptions& /*options*/, const Stages& /*stages*/, int /*threads*/) {
  throw DeviceError(absent);
}

}  // namespace lockstep
