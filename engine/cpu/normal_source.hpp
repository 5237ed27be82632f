// The normals of a run of lanes, a row for each draw, as the path layout assigns them.
#pragma once

#include "engine/cpu/stages.hpp"
#include "engine/plan/batch.hpp"

namespace lockstep {

class NormalSource {
 public:
  virtual ~NormalSource() = default;

  virtual u32 lanes() const = 0;

  // Goes to the start of the lanes from `first_lane`, a multiple of lanes(). Going on to the next ones is cheap.
  virtual void seek(u64 first_lane) = 0;

  // Generators make up to four rows at once. So there must be room for three more than asked for, and only the last
  // call for a lane may ask for a number that splits what its generator makes.
  virtual void fill(double* rows, u32 count) = 0;

  // Until the next seek, rows have only these of the `width` columns that they had. `lanes` names the lane of each, and
  // must last so long.
  virtual void keep(u32 width, std::span<const u32> columns, std::span<const u32> lanes) = 0;
};

// It serves `wanted_lanes` at a time, or as near to that as the generator allows.
std::unique_ptr<NormalSource> make_normal_source(const Batch& batch, const Stages& stages, u64 wanted_lanes);

// Paths apart from those that are priced, whatever the batch's generator.
std::unique_ptr<NormalSource> make_pilot_source(const Batch& batch, const Stages& stages);

}  // namespace lockstep
