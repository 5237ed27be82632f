// What all JSON output has in common.
#pragma once

#include <nlohmann/json.hpp>

namespace lockstep {

using Json = nlohmann::ordered_json;

inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace lockstep
