// Range checks, and the wording of faults.
#include "engine/job/place.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lockstep {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (std::tolower(letter & 0xff) == std::tolower(b[j] & 0xff) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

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
  return printable(text);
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

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) result += (c & 0xff) < 0x20 || c == 0x7f ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  return result;
}

std::string in_quotes(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;  // not inside a character
  return fmt::format("\"{}{}\"", printable(text.substr(0, length)), length < text.size() ? "..." : "");
}

std::string percent_doubt(double share) {
  return fmt::format("is {0}, or {1:.14g}%; {0}% is written {0}% or {2:.14g}", share, 100 * share, share / 100);
}

bool is_near(std::string_view a, std::string_view b) {
  return 2 * edit_distance(a.substr(0, 60), b.substr(0, 60)) <= std::min<std::size_t>(std::max(a.size(), b.size()), 60);
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& known) {
  if (known.empty()) return "";
  word = word.substr(0, 60);
  const auto distance = [&](std::string_view other) { return edit_distance(word, other.substr(0, 60)); };
  std::pair<std::size_t, std::string_view> nearest = {distance(known.front()), known.front()};
  for (const std::string_view other : known) nearest = std::min(nearest, {distance(other), other});
  const bool is_likely = 3 * nearest.first <= std::max(word.size(), nearest.second.size()) ||
                         std::ranges::is_permutation(word, nearest.second);
  if (is_likely || known.size() == 1 || known.size() > 24) return fmt::format("; did you mean {}?", nearest.second);
  return fmt::format("; the choices are {}, of which {} is spelt most like it", fmt::join(known, ", "), nearest.second);
}

Place Place::operator[](std::string_view key) const {
  return {*faults_, path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key)};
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
  if (finite(x) < 0) fail("must not be negative, and is {:.14g}", x);
  return x;
}

double Place::within(double x, double lowest, double highest) const {
  if (finite(x) < lowest || x > highest) fail("must be from {} to {}, and is {}", lowest, highest, x);
  return x;
}

double Place::rate(double x) const {
  if (std::abs(finite(x)) > limits::rate) fail("{} is outside -1 to 1; 20% is written 20% or 0.2", x);
  if (std::abs(x) >= doubtful_rate) doubt(percent_doubt(x));
  return x;
}

double Place::vol(double x) const {
  if (vol_of_vol(x) > doubtful_vol) doubt(percent_doubt(x));
  return x;
}

double Place::vol_of_vol(double x) const {
  if (non_negative(x) > limits::vol) fail("{} is above {}; 20% is written 20% or 0.2", x, limits::vol);
  return x;
}

}  // namespace lockstep
