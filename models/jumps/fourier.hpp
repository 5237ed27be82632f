// The characteristic function of compensated jumps.
#pragma once

#include "lockstep/market.hpp"
#include "models/process/fourier.hpp"

namespace lockstep {

template <>
struct Fourier<Jumps> {
  static Complex exponent(const Jumps& jumps, FourierPoint at, Complex* slopes) {
    const Complex power = {0.5, at.u};
    const Complex square = power * power;
    const double half_variance = jumps.vol * jumps.vol / 2;
    const Complex moment = exp(jumps.mean * power + half_variance * square);
    const double growth = exp(jumps.mean + half_variance);
    const double expected = jumps.intensity * at.time;
    slopes[0] = at.time * (moment + -1 - (growth - 1) * power);
    slopes[1] = expected * (moment + -growth) * power;
    slopes[2] = expected * jumps.vol * (moment * square - growth * power);
    return jumps.intensity * slopes[0];
  }

  // Rare crashes, frequent small falls, and rises.
  static std::vector<Jumps> starts(VarianceLevels levels) {
    const double vol = min(sqrt(levels.last), 0.6);
    return {{0.2, -vol, 0.8 * vol}, {2, -0.25 * vol, 0.3 * vol}, {0.5, 0.4 * vol, 0.4 * vol}};
  }
};

}  // namespace lockstep
