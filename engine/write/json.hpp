// What all JSON output has in common.
#pragma once

#include <nlohmann/json.hpp>

#include "engine/market/clock.hpp"
#include "lockstep/results.hpp"

namespace lockstep {

using Json = nlohmann::ordered_json;

// The item's time and any date, and then the rest.
template <class Dated>
Json dated(const Dated& item, const Json& rest) {
  Json json = {{"time", item.time}};
  if (item.date) json["date"] = to_string(*item.date);
  json.update(rest);
  return json;
}

Json run_json(const Run& run);

inline std::string json_text(const Json& json) {
  return printable_json(json.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace lockstep
