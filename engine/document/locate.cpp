// Walks a document along a place's keys and indexes.
#include "engine/document/locate.hpp"

#include <charconv>

#include "engine/document/spelling.hpp"

namespace lockstep {
namespace {

// How much of `place` a key accounts for. Names may have dots in them, so a place cannot simply be split.
std::size_t matched_length(std::string_view place, const std::string& key) {
  if (is_within(place, key)) return key.size();
  if (const std::string keyword = as_keyword(key); is_within(place, keyword)) return keyword.size();
  if (place.find_first_of("-0123456789") != 0) return 0;
  const Parsed<Time> time = parse_time(key);
  return time.fault.empty() && place == to_string(time.value) ? place.size() : 0;
}

}  // namespace

const std::vector<Entry>& Locator::entries(const Value& map) {
  if (map.size() < 64 && map.node() != root_.node()) return small_map_ = map.entries(Value::Keys::names);
  const auto [cached, is_new] = large_maps_.try_emplace(map.node());
  if (is_new) cached->second = map.entries(Value::Keys::names);
  return cached->second;
}

Location Locator::operator()(std::string_view place, std::optional<std::size_t> offset) {
  Value value = root_;
  Location location = value.location();
  while (!place.empty()) {
    std::size_t length = 0;
    // A map that is indexed stands for the list of its rows.
    if (value.kind() == Value::Kind::map && place.starts_with('[')) {
      for (const Entry& entry : entries(Value(value))) value = as_keyword(entry.name) == "rows" ? entry.value : value;
    }
    if (value.kind() == Value::Kind::list && place.starts_with('[')) {
      std::size_t index = 0;
      length = std::from_chars(place.data() + 1, place.data() + place.size(), index).ptr + 1 - place.data();
      if (index >= value.size()) break;
      value = value[index];
      location = value.location();
    } else if (value.kind() == Value::Kind::map) {
      place.remove_prefix(place.starts_with('.') ? 1 : 0);
      for (const Entry& entry : entries(Value(value))) {
        const std::size_t matched = matched_length(place, entry.name);
        if (matched <= length) continue;
        length = matched;
        value = entry.value;
        location = (value.kind() == Value::Kind::text ? value : entry.key).location();
      }
    }
    if (length == 0) break;
    place.remove_prefix(std::min(length, place.size()));
  }
  return offset && value.kind() == Value::Kind::text ? value.location(*offset) : location;
}

}  // namespace lockstep
