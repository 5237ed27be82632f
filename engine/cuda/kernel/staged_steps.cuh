// In a book few blocks have the same steps, so each step's numbers would come from the second-level cache, one
// dependent load after another. A block copies them to shared memory instead, some steps at a time, for all of a
// convoy's members.
//
// All its threads must take part, or the others would read what was never copied. So it stops as one, too.
#pragma once

#include "engine/cuda/kernel/price.cuh"

namespace lockstep {

template <class Shape>
struct StagedSteps {
  static constexpr u32 stride = Shape::header_size + Shape::staged_steps * Shape::step_size;  // between members

  static __device__ __forceinline__ double* header() {
    __shared__ alignas(16) double memory[Shape::members * stride];
    return memory;
  }

  static __device__ __forceinline__ const double* step_numbers() { return header() + Shape::header_size; }

  static __device__ __forceinline__ Members members(Members given) {
    return {Shape::varies ? Shape::members : given.count, stride, given.varied_asset, given.varied_numbers};
  }

  static __device__ __forceinline__ void fetch(const Launch& launch, Members given, u32 first_step, u32 steps) {
    if (__syncthreads_or(threadIdx.x == 0 && is_stopped(launch.stop)) != 0) asm volatile("exit;");
    const double* const first = launch.step_numbers + u64{first_step} * Shape::step_size;
    members(given).template each<Shape>([&](u32 which, u64 offset) {
      copy(header() + offset, launch.header + given.offset_of(which), Shape::header_size);
      copy(header() + offset + Shape::header_size, first + given.offset_of(which), steps * Shape::step_size);
    });
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
  }

 private:
  static __device__ __forceinline__ void copy(double* to, const double* from, u32 count) {
    LOCKSTEP_UNROLL_BY(1)
    for (u32 i = 2 * threadIdx.x; i < count; i += 2 * blockDim.x) {
#if __CUDA_ARCH__ >= 800
      const auto place = static_cast<u32>(__cvta_generic_to_shared(to + i));
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(from + i) : "memory");
#else
      *reinterpret_cast<double2*>(to + i) = *reinterpret_cast<const double2*>(from + i);
#endif
    }
  }
};

// At the start of a kernel. A warp with no path to walk leaves, unless its block needs it.
template <class Shape>
__device__ __forceinline__ bool may_leave(const Launch& launch, bool is_idle) {
  if constexpr (Shape::staged_steps != 0) return false;
  leave_if_stopped(launch.stop);
  return __all_sync(whole_warp, is_idle) != 0;
}

// The whole block takes the same steps.
template <class Shape, class Source>
__device__ __forceinline__ void take_steps_together(Sample<Shape>& sample, Normals<Source>& normals,
                                                    const Launch& launch, u32 first_step, u32 end_step,
                                                    Members members) {
  if constexpr (Shape::staged_steps == 0) {
    take_steps(sample, normals, launch.header, launch.step_numbers + u64{first_step} * Shape::step_size, launch.tables,
               end_step - first_step, launch.stop, members);
  } else {
    using Staged = StagedSteps<Shape>;
    LOCKSTEP_UNROLL_BY(1)
    for (u32 step = first_step; step < end_step; step += Shape::staged_steps) {
      const u32 steps = ::min(end_step - step, Shape::staged_steps);
      Staged::fetch(launch, members, step, steps);
      take_steps(sample, normals, Staged::header(), Staged::step_numbers(), launch.tables, steps, nullptr,
                 Staged::members(members));
    }
  }
}

}  // namespace lockstep
