// Turns results into text, and saves text.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "lockstep/calibration.hpp"
#include "lockstep/explanation.hpp"

namespace lockstep {

std::string to_table(const Results& results);       // of a large book, its totals and its largest trades
std::string to_full_table(const Results& results);  // with every line
std::string to_json(const Results& results);
std::string to_csv(const Results& results);           // a line for each row, and a column for each figure
std::string to_totals_csv(const Results& results);    // likewise for each total
std::string to_profiles_csv(const Results& results);  // likewise for each date of each netting set
std::string to_long_csv(const Results& results);      // a line for each figure of all three

// Parts of the JSON. A total has its tag and its scenario, and no other totals inside it.
std::string to_json(const Row& row);
std::string to_json(const Total& total);
std::string to_json(const ValueAtRisk& var);
std::string to_json(const Exposure& set);
std::string to_json(const Run& run);

// The same text, a row or so at a time, so that it need never be held whole.
using TextSink = std::function<void(std::string_view)>;
using TextWriter = std::function<void(const TextSink&)>;
void write_table(const Results& results, const TextSink& sink);
void write_full_table(const Results& results, const TextSink& sink);
void write_json(const Results& results, const TextSink& sink);
void write_csv(const Results& results, const TextSink& sink);
void write_totals_csv(const Results& results, const TextSink& sink);
void write_profiles_csv(const Results& results, const TextSink& sink);
void write_long_csv(const Results& results, const TextSink& sink);

// The text must outlast it.
inline TextWriter writer_of(std::string_view text) {
  return [=](const TextSink& sink) { sink(text); };
}

std::string to_table(const Explanation& explanation);
std::string to_json(const Explanation& explanation);

std::string to_table(const Calibration& calibration);
std::string to_json(const Calibration& calibration);
std::string to_csv(const Calibration& calibration);  // a line for each quote

// Replaces the file whole or not at all. Throws std::system_error.
void save(const std::filesystem::path& file, std::string_view content);
void save(const std::filesystem::path& file, const TextWriter& write);

// The file that `save` would replace: where any links lead, even if nothing is there yet.
std::filesystem::path save_target(const std::filesystem::path& file);

// Throws what `save` would for a file that cannot be made or replaced, so that a long run need not come first.
void check_can_save(const std::filesystem::path& file);

}  // namespace lockstep
