// Results as whole strings.
#include "lockstep/write.hpp"

#include <array>

namespace lockstep {
namespace {

std::string gathered(void (*write)(const Results&, const TextSink&), const Results& results) {
  std::string text;
  write(results, [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace

std::string_view to_string(Status status) {
  return std::array{"ok", "expired", "error"}.at(static_cast<std::size_t>(status));
}

std::string to_table(const Results& results) { return gathered(write_table, results); }
std::string to_full_table(const Results& results) { return gathered(write_full_table, results); }
std::string to_totals_csv(const Results& results) { return gathered(write_totals_csv, results); }
std::string to_profiles_csv(const Results& results) { return gathered(write_profiles_csv, results); }
std::string to_long_csv(const Results& results) { return gathered(write_long_csv, results); }
std::string to_json(const Results& results) { return gathered(write_json, results); }
std::string to_csv(const Results& results) { return gathered(write_csv, results); }

}  // namespace lockstep
