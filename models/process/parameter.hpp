// A model's list of parameters, which serves reading, checks, checkpoints, fits, vega and `inputs`.
#pragma once

#include <cstddef>
#include <tuple>

namespace lockstep {

// It decides a parameter's range, and how a slip of units is pointed out.
enum class Quantity {
  vol,         // a number, a map by time or a surface
  variance,    // vega moves its root
  vol_of_vol,  // like a vol, but above 1 it is nothing unusual
  per_year,    // a speed or an intensity
  log_size,    // of a move of the price
  other,       // in a range of its own
};

struct ParameterTraits {
  Quantity quantity = Quantity::other;
  double lowest = 0, highest = 0;        // of Quantity::other, and of a count
  const char* why_not_higher = nullptr;  // where a user would ask
  bool is_positive = false;              // its quantity's range does not include 0
  bool is_optional = false;              // in a job
  bool moves_with_vega = false;
  bool can_be_fitted = false;  // the model then has a Fourier, whose numbers are these parameters in the list's order
  // Whether it is among Dimensions::parameters, in the list's order. Otherwise it may move only the start and a step's
  // market numbers.
  bool has_path_adjoint = false;
};

// `Value` is a double, a count, a TermStructure or a Surface.
template <class Keys, class Value>
struct Parameter {
  const char* key;
  Value Keys::*member;
  ParameterTraits traits;
};

template <class Keys, class Value>
constexpr Parameter<Keys, Value> parameter(const char* key, Value Keys::*member, ParameterTraits traits) {
  return {key, member, traits};
}

// For each of the public structs: a tuple of its Parameters, in the order of its members.
template <class Keys>
inline constexpr std::nullptr_t parameters = nullptr;

template <class Keys>
concept HasParameters = !std::is_null_pointer_v<decltype(parameters<Keys>)>;

template <HasParameters Keys, class Visit>
constexpr void each_parameter_of(const Visit& visit) {
  constexpr auto bytes = [](const auto&... all) { return (sizeof(std::declval<Keys>().*all.member) + ...); };
  static_assert(std::apply(bytes, parameters<Keys>) == sizeof(Keys), "a member is missing from the parameter list");
  std::apply([&](const auto&... all) { (visit(all), ...); }, parameters<Keys>);
}

}  // namespace lockstep
