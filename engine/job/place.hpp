// A place in a job, such as instruments[3].strike, and the means to report a fault there.
#pragma once

#include <fmt/core.h>

#include <string_view>

#include <utility>

#include "engine/job/limits.hpp"
#include "lockstep/errors.hpp"

namespace lockstep {

// Past these, a number may have been meant in percent.
inline constexpr double doubtful_rate = 0.25;
inline constexpr double doubtful_vol = 1;

// Keeps one fault for each place: what is wrong inside something already faulty is only its echo.
class Faults {
 public:
  explicit Faults(std::size_t capacity = limits::trade_faults) : capacity_(capacity) {}

  void add(Fault fault);
  bool covers(std::string_view place) const;
  bool empty() const { return list_.empty(); }
  bool full() const { return list_.size() >= capacity_; }
  const std::vector<Fault>& list() const { return list_; }

  // Warnings of numbers that are in range, but may be in the wrong unit. A curve has many, and a few are enough.
  void add_unit_slip(std::string text) {
    if (unit_slips_.size() < 3) unit_slips_.push_back(std::move(text));
  }
  std::vector<std::string> take_unit_slips() { return std::exchange(unit_slips_, {}); }

 private:
  std::size_t capacity_;
  std::vector<Fault> list_;
  std::vector<std::string> unit_slips_;
};

// In one line, without locations, which depend on where the file is kept.
std::string message(const std::vector<Fault>& faults);

// Whether `place` is `outer` or lies inside it.
bool is_within(std::string_view place, std::string_view outer);

// A user's text, fit for a message: quoted, cut short, and with no control characters.
std::string in_quotes(std::string_view text);
std::string printable(std::string_view text);

// Whether one word could be a misspelling of the other.
bool is_near(std::string_view a, std::string_view b);

// "; did you mean X?" for the nearest of `known`, or a list of them all if that is not a likely slip.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& known);

// "is 5, or 500%; ...", of a share of 1 that may have been meant in percent.
std::string percent_doubt(double share);

class Place {
 public:
  Place(Faults& faults, std::string path) : faults_(&faults), path_(std::move(path)) {}

  Place operator[](std::string_view key) const;
  Place operator[](std::size_t index) const { return {*faults_, fmt::format("{}[{}]", path_, index)}; }

  const std::string& path() const { return path_; }
  Faults& faults() const { return *faults_; }

  // Whether its key `type` was read. If not, its other keys were not either.
  bool has_type() const { return !faults_->covers((*this)["type"].path_); }

  template <class... Arguments>
  void fail(fmt::format_string<Arguments...> cause, Arguments&&... arguments) const {
    faults_->add({path_, fmt::format(cause, std::forward<Arguments>(arguments)...)});
  }

  void doubt(std::string_view text) const { faults_->add_unit_slip(fmt::format("{} {}", path_, text)); }

  // At a byte of the text that stands at this place.
  void fail_at(std::size_t offset, std::string cause) const {
    faults_->add({path_, std::move(cause), {.offset = offset}});
  }

  // Each of these reports a number that is out of range, and returns it all the same.
  double finite(double x) const;
  double positive(double x) const;
  double non_negative(double x) const;
  double within(double x, double lowest, double highest) const;
  double vol_of_vol(double x) const;
  // These also doubt one that may be in percent.
  double rate(double x) const;
  double vol(double x) const;

 private:
  Faults* faults_;
  std::string path_;
};

}  // namespace lockstep
