// Walks the terms' fields, whose names are their keys.
#include "engine/book/solved_term.hpp"

#include <fmt/ranges.h>

#include "engine/book/job_fields.hpp"
#include "engine/document/spelling.hpp"

namespace lockstep {
namespace {

using Numbers = std::vector<std::pair<std::string, double*>>;  // by key

template <class T>
void list_numbers(T& value, const std::string& key, Numbers& numbers) {
  if constexpr (std::is_same_v<T, double>) {
    if (is_finite(value)) numbers.emplace_back(key, &value);
  } else if constexpr (requires { value.has_value(); }) {
    if (value) list_numbers(*value, key, numbers);
  } else if constexpr (requires { std::holds_alternative<double>(value); }) {
    std::visit(
        [&]<class Held>(Held& held) {
          if constexpr (std::is_same_v<Held, double>) list_numbers(held, key, numbers);
        },
        value);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (auto& [name, item] : value)
      list_numbers(item, key == "parameters" ? name : fmt::format("{}.{}", key, name), numbers);
  } else if constexpr (std::is_same_v<T, std::vector<Leg>>) {
    for (std::size_t i = 0; i < value.size(); ++i) list_numbers(value[i], fmt::format("{}[{}]", key, i), numbers);
  } else if constexpr (requires { T::type; } || std::is_same_v<T, KnockIn> || std::is_same_v<T, Leg>) {
    each_field(value, [&](const char* name, auto member) {
      list_numbers(value.*member, key.empty() ? name : key + '.' + name, numbers);
    });
  }
}

}  // namespace

double* solved_term(Terms& terms, std::string_view key, const Place& place) {
  Numbers numbers;
  std::visit([&](auto& held) { list_numbers(held, "", numbers); }, terms);
  auto found = std::ranges::find(numbers, key, &Numbers::value_type::first);
  if (found == numbers.end())
    found = std::ranges::find(numbers, as_keyword(key), [](const auto& number) { return as_keyword(number.first); });
  if (found != numbers.end()) return found->second;

  constexpr std::size_t most_named = 20;
  std::vector<std::string_view> keys;
  for (std::size_t i = 0; i < std::min(numbers.size(), most_named); ++i) keys.emplace_back(numbers[i].first);
  place.fail("{} is not a key of this trade that holds one number to start from; {}", in_quotes(key),
             keys.empty() ? std::string("a script's numbers need names, under parameters")
                          : fmt::format("this trade has {}", fmt::join(keys, ", ")));
  return nullptr;
}

}  // namespace lockstep
