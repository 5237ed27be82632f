// Owners of the driver's objects. All but Context are made, used and destroyed while a Context::Scope is open.
#pragma once

#include <fmt/format.h>

#include <array>
#include <memory>
#include <span>
#include <string>

#include "engine/base/progress.hpp"
#include "engine/cuda/libraries.hpp"
#include "numerics/lane.hpp"

namespace lockstep {

// A device's primary context, which a host program's own CUDA code shares.
class Context {
 public:
  explicit Context(int ordinal) {
    check(driver().cuDeviceGet(&device_, ordinal));
    check(driver().cuDevicePrimaryCtxRetain(&context_, device_));
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): with a context, the driver is loaded
  ~Context() { driver().cuDevicePrimaryCtxRelease(device_); }

  // A failure to make the context current shows at the first call that needs it.
  class Scope {
   public:
    explicit Scope(const Context& context) : open_(driver().cuCtxPushCurrent(context.context_) == CUDA_SUCCESS) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    // NOLINTNEXTLINE(bugprone-exception-escape): with a context, the driver is loaded
    ~Scope() {
      if (open_) driver().cuCtxPopCurrent(nullptr);
    }

   private:
    bool open_;
  };

 private:
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
};

inline CUdeviceptr device_address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

// Counts the memory that an engine holds on one GPU.
struct MemoryBudget {
  u64 limit = ~u64{0};
  u64 used = 0;
};

struct Grid {
  Grid(u32 across, u32 down = 1) : blocks(across), rows(down) {}

  u32 blocks, rows;
};

class Stream {
 public:
  // The arrays that it uses count against `budget`.
  explicit Stream(MemoryBudget& budget) : budget_(&budget) {
    CUstream stream = nullptr;
    check(driver().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    stream_.reset(stream);
  }

  MemoryBudget& budget() const { return *budget_; }

  void wait() const { check(driver().cuStreamSynchronize(stream_.get())); }

  bool is_idle() const {
    const CUresult state = driver().cuStreamQuery(stream_.get());
    if (state != CUDA_ERROR_NOT_READY) check(state);
    return state == CUDA_SUCCESS;
  }

  // It spins, as the driver's own wait does, but a call can be cancelled meanwhile.
  void wait(Progress& progress) const {
    while (!is_idle()) progress.poll();
  }

  // The host's memory is free for other use once these return, unless it is pinned and the source of an upload.
  template <class T>
  void upload(T* to, std::span<const T> from) const {
    check(driver().cuMemcpyHtoDAsync(device_address(to), from.data(), from.size_bytes(), stream_.get()));
  }

  template <class T>
  void download(std::span<T> to, const T* from) const {
    check(driver().cuMemcpyDtoHAsync(to.data(), device_address(from), to.size_bytes(), stream_.get()));
    wait();
  }

  template <class T>
  void clear(T* first, std::size_t count) const {
    check(driver().cuMemsetD8Async(device_address(first), 0, count * sizeof(T), stream_.get()));
  }

  template <class... Arguments>
  void launch(CUfunction kernel, Grid grid, u32 block_size, Arguments... arguments) const {
    std::array<void*, sizeof...(Arguments)> pointers = {&arguments...};
    check(driver().cuLaunchKernel(kernel, grid.blocks, grid.rows, 1, block_size, 1, 1, 0, stream_.get(),
                                  pointers.data(), nullptr));
  }

 private:
  struct Destroy {
    void operator()(CUstream stream) const { driver().cuStreamDestroy(stream); }
  };
  MemoryBudget* budget_;
  std::unique_ptr<CUstream_st, Destroy> stream_;
};

// Device memory that grows when asked for more, and then loses its content.
template <class T>
class DeviceArray {
 public:
  // Waits for `user`, the stream that may still be using the old memory.
  T* reserve(std::size_t count, const Stream& user) {
    const u64 bytes = count * sizeof(T);
    if (memory_ && bytes <= memory_.get_deleter().bytes) return memory_.get();
    user.wait();
    memory_.reset();
    MemoryBudget& budget = user.budget();
    if (bytes > budget.limit - budget.used) {
      throw OutOfGpuMemory(
          fmt::format("a trade needs at least {:.3g} MiB on the GPU, and the engine's limit is {:.3g} MiB",
                      static_cast<double>(budget.used + bytes) / 0x1p20, static_cast<double>(budget.limit) / 0x1p20));
    }
    CUdeviceptr address = 0;
    check(driver().cuMemAlloc(&address, std::max<u64>(bytes, 1)));
    budget.used += bytes;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's form of a pointer
    memory_ = {reinterpret_cast<T*>(address), Free{&budget, bytes}};
    return memory_.get();
  }

  T* data() const { return memory_.get(); }

 private:
  struct Free {
    MemoryBudget* budget;
    u64 bytes;

    void operator()(T* memory) const {
      driver().cuMemFree(device_address(memory));
      budget->used -= bytes;
    }
  };
  std::unique_ptr<T, Free> memory_;
};

class Module {
 public:
  explicit Module(const std::string& cubin) {
    CUmodule module = nullptr;
    check(driver().cuModuleLoadData(&module, cubin.data()));
    module_.reset(module);
  }

  CUfunction kernel(const char* name) const {
    CUfunction function = nullptr;
    check(driver().cuModuleGetFunction(&function, module_.get(), name));
    return function;
  }

 private:
  struct Unload {
    void operator()(CUmodule module) const { driver().cuModuleUnload(module); }
  };
  std::unique_ptr<CUmod_st, Unload> module_;
};

}  // namespace lockstep
