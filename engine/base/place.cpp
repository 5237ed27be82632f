// Range checks, and the form of a fault.
#include "engine/base/place.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace lockstep {
namespace {

std::string lines_of(const std::vector<Fault>& faults) {
  std::vector<std::string> lines(faults.size());
  std::transform(faults.begin(), faults.end(), lines.begin(), [](const Fault& fault) { return to_string(fault); });
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace

std::string to_string(const Fault& fault) {
  const Location& at = fault.location;
  std::string text = at.line > 0 ? fmt::format("{}:{}:{}", at.file, at.line, at.column) : at.file;
  const std::string place = at.offset ? fmt::format("{}, character {}", fault.place, *at.offset + 1) : fault.place;
  for (const std::string& part : {place, fault.cause}) text += (text.empty() || part.empty() ? "" : ": ") + part;
  return printable(text) + (fault.id.empty() ? "" : fmt::format(" (id {})", in_quotes(fault.id)));
}

JobError::JobError(std::vector<Fault> faults) : std::runtime_error(lines_of(faults)), faults_(std::move(faults)) {}

std::string message(const std::vector<Fault>& faults) {
  std::string text;
  for (const Fault& fault : faults) text += (text.empty() ? "" : "; ") + to_string(Fault{fault.place, fault.cause});
  return text;
}

bool is_within(std::string_view place, std::string_view outer) {
  return place.starts_with(outer) &&
         (place.size() == outer.size() || place[outer.size()] == '.' || place[outer.size()] == '[');
}

bool Faults::covers(std::string_view place) const {
  return std::ranges::any_of(list_, [&](const Fault& fault) { return is_within(place, fault.place); });
}

void Faults::add(Fault fault) {
  if (!full() && !covers(fault.place)) list_.push_back(std::move(fault));
}

std::string percent_doubt(double share) {
  return fmt::format("is {0}, or {1}%; {0}% is written {0}% or {2}", shown(share), shown(100 * share),
                     shown(share / 100));
}

Place Place::operator[](std::string_view key) const {
  std::string path;
  path.reserve(path_.size() + 1 + key.size());
  path.append(path_).append(path_.empty() ? 0 : 1, '.').append(key);
  return {*faults_, std::move(path)};
}

double Place::finite(double x) const {
  if (!std::isfinite(x)) fail("a finite number is required");
  return x;
}

double Place::positive(double x) const {
  if (finite(x) <= 0) fail("must be above 0, and is {}", x);
  return x;
}

double Place::non_negative(double x) const {
  if (finite(x) < 0) fail("must not be negative, and is {}", x);
  return x;
}

double Place::within(double x, double lowest, double highest) const {
  if (finite(x) < lowest || x > highest)
    fail("must be from {} to {}, and is {}", lowest, highest, shown_beside(x, x < lowest ? lowest : highest));
  return x;
}

double Place::rate(double x) const {
  if (std::abs(finite(x)) > limits::rate)
    fail("{} is outside -1 to 1; 20% is written 20% or 0.2", shown_beside(x, std::copysign(limits::rate, x)));
  if (std::abs(x) >= doubtful_rate) doubt(percent_doubt(x));
  return x;
}

double Place::vol(double x) const {
  if (vol_of_vol(x) > doubtful_vol) doubt(percent_doubt(x));
  return x;
}

double Place::vol_of_vol(double x) const {
  if (non_negative(x) > limits::vol)
    fail("{} is above {}; 20% is written 20% or 0.2", shown_beside(x, limits::vol), limits::vol);
  return x;
}

}  // namespace lockstep
