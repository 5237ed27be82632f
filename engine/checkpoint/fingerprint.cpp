// Spells a job out as JSON. A field that has its default is left out, so a new one changes no fingerprint. Keywords and
// the alternatives of a variant go by number, so new ones go at the end.
#include "engine/checkpoint/fingerprint.hpp"

#include <nlohmann/json.hpp>

#include "engine/book/job_fields.hpp"

namespace lockstep {
namespace {

using nlohmann::json;

template <class T>
json named(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return is_finite(value) ? json(value) : json(fmt::format("{}", abs(value)));
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (std::is_empty_v<T> || std::is_same_v<T, Simulation>) {
    return json::object();  // what applies to each trade is spelt instead
  } else if constexpr (std::is_same_v<T, Date>) {
    return to_string(value);
  } else if constexpr (std::is_same_v<T, Time>) {
    return named(value.value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? named(*value) : json();
  } else if constexpr (requires { value.index(); }) {
    return json::array({value.index(), std::visit([](const auto& held) { return named(held); }, value)});
  } else if constexpr (requires { value.begin(); }) {
    json items = json::array();
    for (const auto& item : value) items.push_back(named(item));
    return items;
  } else if constexpr (!std::is_aggregate_v<T>) {
    return json::array({named(value.first), named(value.second)});
  } else {
    static const T defaults = {};
    json fields = json::object();
    each_field(value, [&](const char* name, auto member) {
      if (json given = named(value.*member); given != named(defaults.*member)) fields[name] = std::move(given);
    });
    return fields;
  }
}

std::string hash_of(const json& value) {
  std::string bytes;
  json::to_cbor(value, bytes);
  return sha256(bytes);
}

}  // namespace

// A trade at a time, so that a large book is never held as JSON.
std::string fingerprint(const Book& book) {
  const JobSpec& spec = *book.spec;
  std::string hashes;
  each_field(spec, [&]<class Field>(const char* name, Field JobSpec::*member) {
    if constexpr (!std::is_same_v<Field, std::vector<Trade>>) {
      static const JobSpec defaults;
      const json given = named(spec.*member);
      if (!given.empty() && given != named(defaults.*member)) hashes += hash_of({{name, given}});
    }
  });
  for (const BookedTrade& trade : book.trades) {
    Sampling sampling = trade.sampling;
    if (!trade.solved) sampling.samples = 0;  // more paths would solve for another term
    hashes += hash_of({{"trade", named(spec.instruments[trade.position])}, {"sampling", named(sampling)}});
  }
  if (book.exposure) {
    Sampling sampling = book.exposure->sampling;
    sampling.samples = sampling.training_paths = 0;  // the second is in a run's key
    hashes += hash_of({{"exposure_sampling", named(sampling)}});
  }
  return sha256(hashes);
}

}  // namespace lockstep
