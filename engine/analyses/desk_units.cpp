// The units in which a desk quotes each Greek.
#include "engine/analyses/desk_units.hpp"

#include "engine/market/calendar.hpp"

namespace lockstep {

Sensitivity in_desk_units(Sensitivity greek) {
  const auto convert = [&](std::string_view unit, double factor) {
    greek.value *= factor;
    greek.std_error *= factor;
    greek.unit = unit;
  };
  if (!greek.unit.empty()) return greek;
  switch (greek.greek) {
    case Greek::delta: convert("cash", greek.spots); break;
    case Greek::gamma:
    case Greek::cross_gamma: convert("per_1pct", greek.spots / 100); break;
    case Greek::vega:
    case Greek::vega_by_expiry: convert("per_point", 0.01); break;
    case Greek::rho:
    case Greek::hazard: convert("per_bp", 1e-4); break;
    case Greek::theta: convert("per_day", 1 / Calendar::days_per_year); break;
    case Greek::inputs: break;
  }
  return greek;
}

Results in_desk_units(Results results) {
  const auto convert_all = [](auto& lines) {
    for (auto& line : lines) {
      for (Sensitivity& greek : line.greeks) greek = in_desk_units(std::move(greek));
    }
  };
  convert_all(results.rows);
  convert_all(results.totals);
  convert_all(results.netting_sets);
  results.units = Units::desk;
  return results;
}

}  // namespace lockstep
