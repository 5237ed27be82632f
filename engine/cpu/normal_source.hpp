// The normals of a run of lanes, a row for each draw, as the path layout assigns them.
#pragma once

#include "engine/cpu/stages.hpp"
#include "engine/plan/batch.hpp"

namespace lockstep {

// What is left of some rows. Its spans last until the next seek or keep.
struct Narrowing {
  u32 width;                     // that they had
  std::span<const u32> columns;  // of those, that they now have
  std::span<const u32> lanes;    // of each of those
  u32 live;                      // the columns that come first, and need normals; any number will do for the rest
};

class NormalSource {
 public:
  virtual ~NormalSource() = default;

  virtual u32 lanes() const = 0;

  // Goes to the start of the lanes from `first_lane`, a multiple of lanes(). Going on to the next ones is cheap.
  virtual void seek(u64 first_lane) = 0;

  // Generators make up to four rows at once. So there must be room for three more than asked for, and only the last
  // call for a lane may ask for a number that splits what its generator makes.
  virtual void fill(double* rows, u32 count) = 0;

  virtual void keep(const Narrowing& kept) = 0;  // until the next seek
};

// It serves `wanted_lanes` at a time, or as near to that as the generator allows.
std::unique_ptr<NormalSource> make_normal_source(const Batch& batch, const Stages& stages, u64 wanted_lanes);

// The fewest lanes that the stages' doubles allow, for the first streams of MRG32k3a or Philox.
std::unique_ptr<NormalSource> make_narrow_source(const Batch& batch, const Stages& stages);

// Paths apart from those that are priced, whatever the batch's generator.
std::unique_ptr<NormalSource> make_pilot_source(const Batch& batch, const Stages& stages);

}  // namespace lockstep
