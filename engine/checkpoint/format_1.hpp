// Reads checkpoints of format 1, whose sums are those of numerics 3.
//
// After its hash, such a file has the job's fingerprint, and then little-endian words: the numerics, and for each
// record a hash of its run's name, its trade's position in that run's book, and its own words with their count.
#pragma once

#include "engine/checkpoint/ledger.hpp"

namespace lockstep {

inline constexpr u64 format_1_numerics = 3;

using Format1Records = std::map<std::pair<u64, u64>, std::vector<i64>>;

struct Format1Body {
  u64 numerics;
  std::string fingerprint;
  Format1Records records;
};

// These throw DamagedCheckpoint.
Format1Body read_format_1(std::string_view bytes);
Record record_of_format_1(std::span<const i64> words);

// `job` has all of the job's trades.
bool has_format_1_fingerprint(const Book& job, std::string_view fingerprint);

// Under which format 1 kept the run's records. There is none for a kind of run that it did not know.
std::optional<u64> format_1_label(const RunKey& key, Wave wave, const MarketData& market);

}  // namespace lockstep
