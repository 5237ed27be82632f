// What every output calls a total's status, a failed VaR, a confidence and a Greek in its unit.
#pragma once

#include "engine/base/place.hpp"
#include "lockstep/results.hpp"

namespace lockstep {

inline const char* status_of(const Total& total) {
  return total.failed + total.lacking_greeks + total.lacking_pnl == 0 ? "ok" : "incomplete";
}

inline std::string var_message(const ValueAtRisk& var) {
  Fault first = var.faults.front();
  first.location = {};
  return "there is no VaR, since a row has failed: " + to_string(first);
}

inline std::string confidence_text(double confidence) { return shown(100 * confidence) + '%'; }
inline std::string confidence_text(const VarLevel& level) { return confidence_text(level.confidence); }

// Calls visit(name, figure) for each PFE on a date, with a name like pfe[95%].
template <class Visit>
void each_pfe(const Exposure& set, const ExposurePoint& point, const Visit& visit) {
  for (std::size_t i = 0; i < point.pfe.size(); ++i)
    visit(fmt::format("pfe[{}]", confidence_text(set.quantiles[i])), point.pfe[i]);
}

// Like delta, or vega_per_point.
inline std::string name_with_unit(const Sensitivity& greek) {
  return fmt::format("{}{}{}", to_string(greek.greek), greek.unit.empty() ? "" : "_", greek.unit);
}

}  // namespace lockstep
