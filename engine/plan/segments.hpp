// Cuts a batch's steps into segments. After each segment, a backend sets aside the samples that are over, and packs the
// others together. A price has the same bits wherever that is done. A sweep's samples stop exactly there, on every
// backend.
#pragma once

#include "engine/plan/batch.hpp"

namespace lockstep {

// Whether its paths are long enough for two segments, and can be taken up again one by one.
bool may_have_segments(const Batch& batch, bool is_sweep);

// `ending` is of the batch's states. It leaves one segment, and no ending, if no step is a good place to stop.
void place_segments(const Ending& ending, Batch& batch);

}  // namespace lockstep
