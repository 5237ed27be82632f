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

inline std::string confidence_text(const VarLevel& level) { return shown(100 * level.confidence) + '%'; }

// Like delta, or vega_per_point.
inline std::string name_with_unit(const Sensitivity& greek) {
  return fmt::format("{}{}{}", to_string(greek.greek), greek.unit.empty() ? "" : "_", greek.unit);
}

}  // namespace lockstep
