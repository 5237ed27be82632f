// Paths that can end early are walked a segment at a time, with a launch for each: see engine/plan/segments.hpp. A
// sample is parked in memory after its segment, and listed for the next if it is not over. So warps stay full, and all
// their threads are at the same step. A last launch values the parked samples in the order of their lanes.
#pragma once

#include "engine/cuda/kernel/staged_steps.cuh"

namespace lockstep {

// Moves a lane's values to or from its words, one after another.
struct Parking {
  u64* word;
  u32 stride;

  __device__ Parking(const Launch& launch, u32 lane) : word(launch.parked + lane), stride(launch.lanes()) {
    __builtin_assume(__isGlobal(word));
  }

  template <class Value>
  __device__ __forceinline__ void put(const Value& value) {
    *reinterpret_cast<Value*>(word) = value;
    word += stride;
  }

  template <class Value>
  __device__ __forceinline__ void take(Value& value) {
    value = *reinterpret_cast<const Value*>(word);
    word += stride;
  }
};

// Calls visit(value) for all of a sample that its steps change.
template <class Shape, class Visit>
__device__ __forceinline__ void each_parked(Sample<Shape>& sample, Members members, const Visit& visit) {
  sample.each([&](Path<Shape>& path, auto) {
    LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
    for (u32 index = 0; index < Shape::assets; ++index)
      each_state<Shape>(Shape::asset(index), [&](u32 k) { visit(path.assets[index][k]); });
    members.each_follower<Shape>([&](u32 which, u64) {
      each_state<Shape>(Shape::asset(Shape::varied_like), [&](u32 k) { visit(path.varied[which][k]); });
    });
    members.each_walking<Shape>([&](u32 which, u64) { Shape::each_changing(path.states[which], visit); });
  });
}

template <class Shape>
__device__ __forceinline__ bool is_over(Sample<Shape>& sample, const Launch& launch) {
  bool all_are = true;
  sample.each([&](Path<Shape>& path, auto) {
    members_of(launch).each<Shape>(
        [&](u32 which, u64 offset) { all_are &= Shape::is_over(path.states[which], launch.header + offset); });
  });
  return all_are;
}

// Returns a place of its own, after the `count` so far, to each thread of the warp that wants one.
__device__ __forceinline__ u32 next_place(u32& count, bool is_wanted) {
  const u32 lane = threadIdx.x % chunk_lanes;
  const u32 wanting = __ballot_sync(whole_warp, is_wanted);
  const u32 first = __shfl_sync(whole_warp, lane == 0 && wanting != 0 ? atomicAdd(&count, __popc(wanting)) : 0, 0);
  return first + __popc(wanting & ((1U << lane) - 1));
}

__device__ __forceinline__ u32 samples_entering(const Launch& launch, u32 segment) {
  return segment == 0 ? launch.lanes() : __ldg(&launch.counts->entering[segment]);
}

// A thread with no sample of its own follows the last, and keeps nothing. A sweep parks no sample that has ended, but
// lists it for its tape if Shape::has_adjoints(sample, launch).
template <class Shape, class Source, bool lists_ended = false>
__device__ __forceinline__ void walk_segment(const Launch& launch, u32 segment) {
  const u32 count = samples_entering(launch, segment);
  if (blockIdx.x * blockDim.x >= count) return;
  stage_tables();
  const u32 place = blockIdx.x * blockDim.x + threadIdx.x;
  if (may_leave<Shape>(launch, place >= count)) return;
  const u32 followed = ::min(place, count - 1);
  const u32 lane = segment == 0 ? followed : launch.lists[segment % 2 * launch.lanes() + followed];
  const u32 first_step = segment == 0 ? 0 : launch.segment_ends[segment - 1];
  const u32 path_draws = launch.steps * Shape::step_draws;
  const Members members = members_of(launch);

  const Source source =
      segment == 0 ? Source(launch, lane, path_draws) : Source(launch, lane, path_draws, Start::resumed);
  with_normals<Shape>(source, [&](Normals<Source>& normals) {
    Sample<Shape> sample;
    start_sample(sample, launch.header, nullptr, members);
    const auto each_value = [&](const auto& visit) {
      each_parked(sample, members, visit);
      normals.each_parked(visit);
    };
    if (segment != 0) {
      Parking parking(launch, lane);
      each_value([&](auto& value) { parking.take(value); });
      normals.resume(first_step, Shape::step_draws);
    }
    take_steps_together(sample, normals, launch, first_step, launch.segment_ends[segment], members);

    const bool is_own = place < count;
    const bool goes_on = is_own && segment + 1 < launch.segments && !is_over(sample, launch);
    const u32 next = next_place(launch.counts->entering[segment + 1], goes_on);
    Parking parking(launch, lane);
    const auto put = [&](const auto& value) { parking.put(value); };
    if (lists_ended ? goes_on : is_own) each_parked(sample, members, put);
    if (goes_on) {
      normals.each_parked(put);
      launch.lists[(segment + 1) % 2 * launch.lanes() + next] = lane;
    }
    if constexpr (lists_ended) {
      const bool is_listed = is_own && !goes_on && Shape::has_adjoints(sample, launch);
      const u32 ended = launch.lanes() - count + next_place(launch.counts->ended[segment], is_listed);
      if (is_listed) launch.lists[2 * launch.lanes() + ended] = lane;
    }
  });
}

template <class Shape>
struct OneMember : Shape {
  static constexpr u32 members = 1, varies = 0;
};

// Sets `own` to a convoy's path as that member has it.
template <class Shape>
__device__ __forceinline__ void single_out(const Path<Shape>& path, u32 member, u32 varied_asset,
                                           Path<OneMember<Shape>>& own) {
  LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
  for (u32 index = 0; index < Shape::assets; ++index) own.assets[index] = path.assets[index];
  LOCKSTEP_UNROLL
  for (u32 which = 0; which < Shape::members; ++which) {
    if (which != member) continue;
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < Shape::states; ++i) own.states[0][i] = path.states[which][i];
    LOCKSTEP_UNROLL
    for (u32 index = 0; Shape::varies && which != 0 && index < Shape::assets; ++index) {
      if (index == varied_asset) own.assets[index] = path.varied[which];
    }
  }
}

// The members take turns at one copy of the code, which keeps it quick to compile.
template <class Shape>
__device__ __forceinline__ void price_parked(const Launch& launch) {
  using Own = OneMember<Shape>;
  stage_tables();
  leave_if_stopped(launch.stop);
  const u32 lane = blockIdx.x * blockDim.x + threadIdx.x;
  if (!has_samples(launch, lane)) return;
  Sample<Shape> parked;
  start_sample(parked, launch.header, nullptr, members_of(launch));
  Parking parking(launch, lane);
  each_parked(parked, members_of(launch), [&](auto& value) { parking.take(value); });
  LOCKSTEP_UNROLL_BY(1)
  for (u32 member = 0; member < (Shape::members > 1 ? launch.members : 1); ++member) {
    const Launch own = launch.of_member(member);
    const auto take_up = [&](Sample<Own>& sample) {
      LOCKSTEP_UNROLL
      for (u32 pair_side = 0; pair_side < Shape::sample_paths; ++pair_side)
        single_out(parked.paths[pair_side], member, launch.varied_asset, sample.paths[pair_side]);
      close_sample(sample, own.header, own.step_numbers, own.steps, {});
    };
    price_lane(own, LaneWork<Own>(own, lane), take_up, [] {});
  }
}

}  // namespace lockstep
