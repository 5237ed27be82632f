// Numbers and names as the tables show them.
#pragma once

#include <cmath>

#include "engine/document/spelling.hpp"
#include "engine/write/text_table.hpp"
#include "engine/write/words.hpp"

namespace lockstep {

// With enough decimals to show two digits of the error.
inline std::string to_error(double value, double error, int least_decimals = 2) {
  const int decimals = 1 - static_cast<int>(std::floor(std::log10(error == 0 ? 1e-5 : error)));
  return fmt::format("{:.{}f}", value, std::clamp(decimals, least_decimals, 12));
}

// An error that is only rounding asks for no more decimals than none does.
inline std::string amount_text(const Figure& figure) {
  return to_error(figure.value, figure.std_error < 1e-8 ? 0 : figure.std_error, 0);
}
inline std::string error_text(const Figure& figure) { return amount_text({figure.std_error, figure.std_error}); }

inline std::string in_currency(const std::string& text, const std::string& currency) {
  return currency.empty() ? text : text + ' ' + currency;
}

template <class Dated>
std::string when_text(const Dated& item) {
  return item.date ? to_string(*item.date) : fmt::format("{:.4g}Y", item.time);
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
