// A uniform from 32 random bits.
#pragma once

#include "numerics/single.hpp"

namespace lockstep {

// The middle of the word's cell, so it lies in (0, 1). Single precision may round that up to 1.
template <class Real>
LOCKSTEP_INLINE Real cell_centre(Real word) {
  return fma(word, 0x1p-32, 0x1p-33);
}

template <class Real = double>
LOCKSTEP_INLINE Real centred_uniform(u32 word) {
  return cell_centre<Real>(static_cast<Element<Real>>(word));
}

}  // namespace lockstep
