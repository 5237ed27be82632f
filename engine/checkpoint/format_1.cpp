// The words of a record, the spelling of a job, and the names of runs, as that format has them.
#include "engine/checkpoint/format_1.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "engine/book/job_fields.hpp"

namespace lockstep {
namespace {

constexpr std::size_t fingerprint_size = 64;
constexpr u64 format_1_replicates = 16;  // the default

class WordReader {
 public:
  explicit WordReader(std::span<const i64> words) : words_(words) {}

  bool empty() const { return words_.empty(); }

  u64 word(u64 most = ~u64{0}) {
    if (words_.empty() || static_cast<u64>(words_.front()) > most) throw DamagedCheckpoint();
    return std::exchange(words_, words_.subspan(1)).front();
  }

  // A count, and then that many.
  std::vector<i64> list() {
    const u64 count = word(words_.size() - 1);
    const std::span<const i64> taken = std::exchange(words_, words_.subspan(count)).first(count);
    return {taken.begin(), taken.end()};
  }

  ExactSum sum() {
    const u64 first = word();
    return sum_of_limbs(first, list());
  }

 private:
  std::span<const i64> words_;
};

std::string framed(std::size_t label, const std::string& text) {
  return fmt::format("{}:{}:{}", label, text.size(), text);
}

// Fields go by position, and one that has its default is left out.
template <class T>
std::string spelt(const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return fmt::format("{}", value);
  } else if constexpr (std::is_enum_v<T>) {
    return std::to_string(static_cast<int>(value));
  } else if constexpr (std::is_empty_v<T> || std::is_same_v<T, Simulation>) {
    return "";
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
    static const T defaults = {};
    std::string text;
    std::size_t position = 0;
    each_field(value, [&](const char* /*name*/, auto member) {
      std::string given = spelt(value.*member);
      std::string usual = spelt(defaults.*member);
      if constexpr (std::is_same_v<T, Cliquet> || std::is_same_v<T, VarianceSwap>) {
        // Their start was a time, 0 unless given.
        if (position == 0) std::tie(given, usual) = std::pair(spelt(value.start.value_or(0.0)), spelt(Time(0.0)));
      }
      if (given != usual) text += framed(position, given);
      ++position;
    });
    return text;
  }
}

}  // namespace

Format1Body read_format_1(std::string_view bytes) {
  if (bytes.size() < fingerprint_size + sizeof(i64) || bytes.size() % sizeof(i64) != 0) throw DamagedCheckpoint();
  std::vector<i64> words((bytes.size() - fingerprint_size) / sizeof(i64));
  std::memcpy(words.data(), bytes.data() + fingerprint_size, words.size() * sizeof(i64));
  WordReader reader(words);
  Format1Body body = {reader.word(), std::string(bytes.substr(0, fingerprint_size)), {}};
  while (!reader.empty()) {
    const u64 label = reader.word();
    const u64 index = reader.word();
    body.records[{label, index}] = reader.list();
  }
  return body;
}

Record record_of_format_1(std::span<const i64> words) {
  WordReader reader(words);
  Record record = {{reader.word(), reader.word()}, reader.word(), std::bit_cast<double>(reader.word())};
  record.tallies.resize(reader.word(limits::replicates));
  for (Tally& tally : record.tallies)
    tally = {.deviations = reader.sum(),
             .squares = reader.sum(),
             .paid = reader.word(),
             .largest_squares = reader.word(),
             .undefined_chunk = reader.word()};
  record.counters = reader.list();
  return record;
}

// A caller's override of `replicates` is not in the job, so the default may or may not have applied.
bool has_format_1_fingerprint(const Book& job, std::string_view fingerprint) {
  const std::string spec = spelt(*job.spec);
  for (const bool takes_default : {true, false}) {
    std::string text = spec;
    for (const BookedTrade& trade : job.trades) {
      Sampling sampling = trade.sampling;
      sampling.samples = 0;
      const bool is_given =
          job.spec->simulation.replicates || job.spec->instruments[trade.position].simulation.replicates;
      if (takes_default && !is_given && sampling.generator == Generator::sobol)
        sampling.replicates = format_1_replicates;
      text += framed(0, spelt(sampling));
    }
    if (sha256(text) == fingerprint) return true;
  }
  return false;
}

std::optional<u64> format_1_label(const RunKey& key, Wave wave, const MarketData& market) {
  std::string name = key.scenario ? fmt::format("scenario {}", *key.scenario) : "";
  if (key.kind != RunKey::Kind::price) name += fmt::format(" from {} ", wave.first_trade);
  if (key.kind == RunKey::Kind::sweep) name += fmt::format("inputs {}", wave.subject);
  for (const auto& [input, asset, size] : key.moves) {
    if (input == "rate" || input == "time") {
      name += fmt::format("{} {}", input, size);
    } else if (input == "spot" || input == "vol" || input == "jumps.intensity") {
      name += fmt::format("{} {} {}{}", input == "jumps.intensity" ? "intensity" : input,
                          market.find(asset).value_or(0), size, input == "spot" ? " " : "");
    } else {
      return std::nullopt;
    }
  }
  return name.empty() ? 0 : std::stoull(sha256(name).substr(0, 16), nullptr, 16);
}

}  // namespace lockstep
