// Owners of the driver's objects. All but Context are made, used and destroyed while a Context::Scope is open.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>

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
  ~Context() { driver().cuDevicePrimaryCtxRelease(device_); }

  // A failure to make the context current shows at the first call that needs it.
  class Scope {
   public:
    explicit Scope(const Context& context) : open_(driver().cuCtxPushCurrent(context.context_) == CUDA_SUCCESS) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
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

class Stream {
 public:
  Stream() {
    CUstream stream = nullptr;
    check(driver().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    stream_.reset(stream);
  }

  void wait() const { check(driver().cuStreamSynchronize(stream_.get())); }

  // The host's memory is free for other use once these return.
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
  void launch(CUfunction kernel, u32 blocks, u32 block_size, Arguments... arguments) const {
    std::array<void*, sizeof...(Arguments)> pointers = {&arguments...};
    check(driver().cuLaunchKernel(kernel, blocks, 1, 1, block_size, 1, 1, 0, stream_.get(), pointers.data(), nullptr));
  }

 private:
  struct Destroy {
    void operator()(CUstream stream) const { driver().cuStreamDestroy(stream); }
  };
  std::unique_ptr<CUstream_st, Destroy> stream_;
};

// Device memory that grows when asked for more, and then loses its content.
template <class T>
class DeviceArray {
 public:
  // Waits for `user`, the stream that may still be using the old memory.
  T* reserve(std::size_t count, const Stream& user) {
    if (count > capacity_) {
      user.wait();
      memory_.reset();
      capacity_ = 0;
      CUdeviceptr address = 0;
      check(driver().cuMemAlloc(&address, count * sizeof(T)));
      memory_.reset(
          reinterpret_cast<T*>(address));  // NOLINT(performance-no-int-to-ptr): the driver's form of a pointer
      capacity_ = count;
    }
    return memory_.get();
  }

  T* data() const { return memory_.get(); }

 private:
  struct Free {
    void operator()(T* memory) const { driver().cuMemFree(device_address(memory)); }
  };
  std::unique_ptr<T, Free> memory_;
  std::size_t capacity_ = 0;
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
