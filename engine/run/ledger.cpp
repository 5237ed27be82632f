// Turns records into words and back.
#include "engine/run/ledger.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace lockstep {
namespace {

// Nearly all of a sum's limbs are 0, so only those from the first to the last that is not are written.
void write_sum(const ExactSum& sum, Words& words) {
  std::int64_t first = 0;
  std::int64_t end = ExactSum::limb_count;
  while (first < end && sum.limbs[first] == 0) ++first;
  while (first < end && sum.limbs[end - 1] == 0) --end;
  words.insert(words.end(), {first, end - first});
  words.insert(words.end(), sum.limbs + first, sum.limbs + end);
}

}  // namespace

u64 WordReader::word(u64 most) {
  if (words_.empty() || static_cast<u64>(words_.front()) > most) throw DamagedWords();
  return std::exchange(words_, words_.subspan(1)).front();
}

std::span<const std::int64_t> WordReader::list() {
  const u64 count = word(words_.size() - 1);
  return std::exchange(words_, words_.subspan(count)).first(count);
}

ExactSum WordReader::sum() {
  ExactSum sum;
  const u64 first = word(ExactSum::limb_count);
  const std::span<const std::int64_t> limbs = list();
  if (first + limbs.size() > ExactSum::limb_count) throw DamagedWords();
  std::ranges::copy(limbs, sum.limbs + first);
  return sum;
}

Record Record::from(std::span<const std::int64_t> words) {
  WordReader reader(words);
  Record record = {{reader.word(), reader.word()}, reader.word(), std::bit_cast<double>(reader.word())};
  record.tallies.resize(reader.word(limits::replicates));
  for (Tally& tally : record.tallies) tally = {reader.sum(), reader.sum(), reader.word(), reader.word(), reader.word()};
  const std::span<const std::int64_t> counters = reader.list();
  record.counters.assign(counters.begin(), counters.end());
  return record;
}

Words Record::words() const {
  Words words;
  const auto write = [&](auto... values) { (words.push_back(std::bit_cast<std::int64_t>(values)), ...); };
  write(position.tiles, position.tested_samples, samples, error_before, tallies.size());
  for (const Tally& tally : tallies) {
    write_sum(tally.deviations, words);
    write_sum(tally.squares, words);
    write(tally.paid, tally.largest_squares, tally.undefined_chunk);
  }
  write(counters.size());
  words.insert(words.end(), counters.begin(), counters.end());
  return words;
}

Preparation Preparation::from(std::span<const std::int64_t> words) {
  WordReader reader(words);
  const auto numbers = [&] {
    std::vector<double> values;
    for (const std::int64_t word : reader.list()) values.push_back(std::bit_cast<double>(word));
    return values;
  };
  Preparation found;
  Rule& rule = found.rule;
  for (auto* table : {&rule.centres, &rule.scales, &rule.weights}) {
    table->resize(reader.word(words.size()));
    std::ranges::generate(*table, numbers);
  }
  for (auto* values : {&rule.lowest, &rule.highest, &found.gaps}) *values = numbers();
  for (const double value : numbers()) rule.continuation_today = value;
  rule.exercises_today = reader.word() != 0;
  return found;
}

Words Preparation::words() const {
  Words words;
  const auto write = [&](const std::vector<double>& values) {
    words.push_back(std::ssize(values));
    for (const double value : values) words.push_back(std::bit_cast<std::int64_t>(value));
  };
  for (const auto* table : {&rule.centres, &rule.scales, &rule.weights}) {
    words.push_back(std::ssize(*table));
    std::ranges::for_each(*table, write);
  }
  for (const auto* values : {&rule.lowest, &rule.highest, &gaps}) write(*values);
  write(rule.continuation_today ? std::vector{*rule.continuation_today} : std::vector<double>());
  words.push_back(rule.exercises_today ? 1 : 0);
  return words;
}

}  // namespace lockstep
