// What a basis learns from a pilot's rows: their scales, their quantiles, and the direction in which a value moves.
#pragma once

#include "engine/exposure/pilot.hpp"

namespace lockstep {

double mean_product(const PilotRow& a, const PilotRow& b);

// Returns the mean and one over the standard deviation, unless the row is constant or not finite.
std::optional<std::pair<double, double>> standardise(PilotRow& row);

// The rest are for standardised rows.

// They lie at its quantiles, which would be evenly spaced for a normal. Those that tie count once.
std::vector<double> knots_of(PilotRow row, int intervals);

// The weights of the combination of the axes that the value is most nearly a function of. That has a variance of 1.
// There are none if noise hides it, or there is only one axis.
std::vector<double> direction_of(PilotRow value, std::span<const PilotRow> axes);

PilotRow combination_of(std::span<const PilotRow> axes, std::span<const double> weights);

}  // namespace lockstep
