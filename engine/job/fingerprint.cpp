// Spells out a job's structs member by member. Checkpoints store the result, so it may never change: a member that has
// its default is left out, and new members and alternatives go at the end.
#include "engine/job/fingerprint.hpp"

#include <tuple>

#include "engine/job/sha256.hpp"

namespace lockstep {
namespace {

struct AnyMember {
  template <class T>
  operator T() const;
};

template <class T, class... Members>
constexpr std::size_t member_count() {
  if constexpr (requires { T{Members()..., AnyMember()}; }) return member_count<T, Members..., AnyMember>();
  return sizeof...(Members);
}

#define LOCKSTEP_MEMBERS(count, ...)          \
  if constexpr (member_count<T>() == count) { \
    const auto& [__VA_ARGS__] = value;        \
    return std::tie(__VA_ARGS__);             \
  }

template <class T>
auto members(const T& value) {
  LOCKSTEP_MEMBERS(1, a);
  LOCKSTEP_MEMBERS(2, a, b);
  LOCKSTEP_MEMBERS(3, a, b, c);
  LOCKSTEP_MEMBERS(4, a, b, c, d);
  LOCKSTEP_MEMBERS(5, a, b, c, d, e);
  LOCKSTEP_MEMBERS(6, a, b, c, d, e, f);
  LOCKSTEP_MEMBERS(7, a, b, c, d, e, f, g);
  LOCKSTEP_MEMBERS(8, a, b, c, d, e, f, g, h);
  LOCKSTEP_MEMBERS(9, a, b, c, d, e, f, g, h, i);
  LOCKSTEP_MEMBERS(10, a, b, c, d, e, f, g, h, i, j);
  LOCKSTEP_MEMBERS(11, a, b, c, d, e, f, g, h, i, j, k);
  LOCKSTEP_MEMBERS(12, a, b, c, d, e, f, g, h, i, j, k, l);
}
#undef LOCKSTEP_MEMBERS

std::string framed(std::size_t label, const std::string& text) {
  return fmt::format("{}:{}:{}", label, text.size(), text);
}

template <class T>
std::string spelt(const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return fmt::format("{}", value);
  } else if constexpr (std::is_enum_v<T>) {
    return std::to_string(static_cast<int>(value));
  } else if constexpr (std::is_empty_v<T> || std::is_same_v<T, Simulation>) {
    return "";  // what applies to each trade is spelt instead
  } else if constexpr (std::is_same_v<T, Date>) {
    return to_string(value);
  } else if constexpr (std::is_same_v<T, Time>) {
    return spelt(value.value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? framed(0, spelt(*value)) : "";
  } else if constexpr (requires { value.index(); }) {
    return framed(value.index(), std::visit([](const auto& held) { return spelt(held); }, value));
  } else if constexpr (requires { value.begin(); }) {
    std::string text;
    for (const auto& item : value) text += framed(0, spelt(item));
    return text;
  } else if constexpr (!std::is_aggregate_v<T>) {
    return framed(0, spelt(value.first)) + spelt(value.second);
  } else {
    const auto spell_all = [](const auto&... member) { return std::array{spelt(member)...}; };
    static const auto defaults = std::apply(spell_all, members(T{}));
    const auto given = std::apply(spell_all, members(value));
    std::string text;
    for (std::size_t i = 0; i < given.size(); ++i) text += given[i] == defaults[i] ? "" : framed(i, given[i]);
    return text;
  }
}

}  // namespace

std::string fingerprint(const Book& book) {
  std::string text = spelt(*book.spec);
  for (const BookedTrade& trade : book.trades) {
    Sampling sampling = trade.sampling;
    sampling.samples = 0;
    text += framed(0, spelt(sampling));
  }
  return sha256(text);
}

}  // namespace lockstep
