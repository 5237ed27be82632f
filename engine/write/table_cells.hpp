// Numbers and names as the tables show them.
#pragma once

#include <cmath>

#include "engine/write/text_table.hpp"
#include "engine/write/words.hpp"

namespace lockstep {

// With enough decimals to show two digits of the error.
inline std::string to_error(double value, double error, int least_decimals = 2) {
  const int decimals = 1 - static_cast<int>(std::floor(std::log10(error == 0 ? 1e-5 : error)));
  return fmt::format("{:.{}f}", value, std::clamp(decimals, least_decimals, 12));
}

inline std::string in_currency(const std::string& text, const std::string& currency) {
  return currency.empty() ? text : text + ' ' + currency;
}

inline std::string name_of(const Row& row) {
  return printable(row.scenario == "base" ? row.id : row.id + " in " + row.scenario);
}

// Like "vega per point".
inline std::string label_of(const Sensitivity& greek) {
  std::string unit(greek.unit == "per_1pct" ? "per 1%" : greek.unit);
  std::ranges::replace(unit, '_', ' ');
  return fmt::format("{}{}{}", to_string(greek.greek), unit.empty() ? "" : " ", unit);
}

}  // namespace lockstep
