// What a model declares so that it can be fitted to quotes: its characteristic function, and where a search may start.
//
//     static Complex exponent(const Keys&, FourierPoint, Complex* slopes);
//     static std::vector<Keys> starts(VarianceLevels);
//
// The exponent is log E[(S / F)^(1/2 + i u)], on the line that Lewis's formula integrates along. It also writes the
// derivatives of that by each parameter that can be fitted. A model that paths can follow only in part of its range
// adds
//
//     static double restraint(const Keys&, double* slopes);
//
// which a fit counts as a miss of that size, in vol, on every quote.
#pragma once

#include <vector>

#include "numerics/complex.hpp"

namespace lockstep {

struct FourierPoint {
  double u, time;
  double given_variance;  // up to that time, if the model has a vol by time

  double lognormal_factor() const { return -(u * u + 0.25) / 2; }  // the exponent for each unit of variance
};

// Squares of the quoted vols at the money.
struct VarianceLevels {
  double first, last;
};

template <class Keys>
struct Fourier {};

template <class Keys>
concept HasFourier = requires {
  Fourier<Keys>::starts;
};

}  // namespace lockstep
