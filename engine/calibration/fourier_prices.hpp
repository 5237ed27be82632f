// A model's European prices at one expiry, and their derivatives by its parameters, from its characteristic function.
#pragma once

#include <array>

#include "engine/calibration/vol_quotes.hpp"
#include "models/fourier_model.hpp"

namespace lockstep {

struct FourierPrice {
  double time_value;
  std::array<double, most_fit_numbers> slopes;  // see fit_numbers
};

// One for each quote, to about `accuracy` of the forward. `given_variance` is as in FourierPoint.
std::vector<FourierPrice> fourier_prices(const Model& model, const SmileQuotes& smile, double given_variance,
                                         double accuracy);

}  // namespace lockstep
