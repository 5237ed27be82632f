// Turns ledgers into JSON values and back.
#include "engine/checkpoint/encoding.hpp"

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

namespace lockstep {
namespace {

using nlohmann::json;

static_assert(std::endian::native == std::endian::little);

constexpr std::array run_kinds = {"price", "bump", "sweep", "exposure"};

// A sweep has millions of counters, so they are one string of bytes.
json as_bytes(const std::vector<i64>& words) {
  const std::string_view bytes = bytes_of(std::span(words));
  return json::binary({bytes.begin(), bytes.end()});
}

std::vector<i64> as_words(const json& value) {
  const auto& bytes = value.get_binary();
  std::vector<i64> words(bytes.size() / sizeof(i64));
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * sizeof(i64));
  return words;
}

// Nearly all of a sum's limbs are 0, so only those from the first to the last that is not are written.
json write_sum(const ExactSum& sum) {
  const i64* first = sum.limbs;
  const i64* end = first + ExactSum::limb_count;
  while (first < end && *first == 0) ++first;
  while (first < end && end[-1] == 0) --end;
  return {{"first_limb", first - sum.limbs}, {"limbs", std::vector(first, end)}};
}

ExactSum read_sum(const json& value) {
  return sum_of_limbs(value.at("first_limb"), value.at("limbs").get<std::vector<i64>>());
}

json write_record(const Record& record) {
  json tallies = json::array();
  for (const Tally& tally : record.tallies) {
    tallies.push_back({{"deviations", write_sum(tally.deviations)},
                       {"squares", write_sum(tally.squares)},
                       {"paid", tally.paid},
                       {"largest_squares", std::bit_cast<double>(tally.largest_squares)},
                       {"undefined_chunk", tally.undefined_chunk}});
  }
  return {{"tiles", record.position.tiles}, {"tested_samples", record.position.tested_samples},
          {"samples", record.samples},      {"error_before", record.error_before},
          {"tallies", std::move(tallies)},  {"counters", as_bytes(record.counters)}};
}

Record read_record(const json& value) {
  Record record = {.position = {value.at("tiles"), value.at("tested_samples")},
                   .samples = value.at("samples"),
                   .error_before = value.at("error_before"),
                   .counters = as_words(value.at("counters"))};
  for (const json& tally : value.at("tallies")) {
    record.tallies.push_back({.deviations = read_sum(tally.at("deviations")),
                              .squares = read_sum(tally.at("squares")),
                              .paid = tally.at("paid"),
                              .largest_squares = std::bit_cast<u64>(tally.at("largest_squares").get<double>()),
                              .undefined_chunk = tally.at("undefined_chunk")});
  }
  return record;
}

json write_rule(const std::shared_ptr<const Rule>& rule) {
  const RegressionRule& fitted = *rule->regression();
  json value = {{"centres", fitted.centres},
                {"scales", fitted.scales},
                {"weights", fitted.weights},
                {"exercises_today", rule->exercises_today}};
  if (!fitted.floors.empty()) value.update({{"floors", fitted.floors}, {"unit", fitted.unit}});
  if (rule->continuation_today) value["continuation_today"] = *rule->continuation_today;
  return value;
}

std::shared_ptr<const Rule> read_rule(const json& value) {
  RegressionRule fitted;
  value.at("centres").get_to(fitted.centres);
  value.at("scales").get_to(fitted.scales);
  value.at("weights").get_to(fitted.weights);
  fitted.floors = value.value("floors", ByDate());
  fitted.unit = value.value("unit", 0.0);
  Rule rule = {.form = std::move(fitted), .exercises_today = value.at("exercises_today")};
  if (value.contains("continuation_today")) rule.continuation_today = value.at("continuation_today").get<double>();
  return std::make_shared<Rule>(std::move(rule));
}

template <class Item, class Write>
json write_by_trade(const std::map<TradeKey, Item>& items, const Write& write) {
  json list = json::array();
  for (const auto& [key, item] : items) {
    list.push_back(write(item));
    list.back()["trade"] = key.first;
    list.back()["replica"] = key.second;
  }
  return list;
}

template <class Item, class Read>
void read_by_trade(const json& list, std::map<TradeKey, Item>& items, const Read& read) {
  for (const json& item : list)
    items[{item.at("trade").get<std::size_t>(), item.at("replica").get<u32>()}] = read(item);
}

json write_run(const RunKey& key, const Ledger& ledger) {
  json run = {{"kind", run_kinds.at(static_cast<std::size_t>(key.kind))},
              {"moves", json::array()},
              {"records", write_by_trade(ledger.records, write_record)},
              {"rules", write_by_trade(ledger.rules, write_rule)},
              {"upper_bounds", write_by_trade(ledger.gaps, [](const auto& gaps) {
                 return json{{"gaps", gaps}};
               })}};
  if (key.scenario) run["scenario"] = *key.scenario;
  for (const auto& [input, asset, size] : key.moves)
    run["moves"].push_back({{"input", input}, {"asset", asset}, {"size", size}});
  return run;
}

void read_run(const json& run, Ledgers& ledgers) {
  const auto* const kind = std::ranges::find(run_kinds, run.at("kind").get<std::string>());
  if (kind == run_kinds.end()) throw DamagedCheckpoint();
  RunKey key = {.kind = static_cast<RunKey::Kind>(kind - run_kinds.begin())};
  if (run.contains("scenario")) key.scenario = run.at("scenario").get<std::size_t>();
  for (const json& move : run.at("moves")) key.moves.push_back({move.at("input"), move.at("asset"), move.at("size")});
  Ledger& ledger = ledgers[key];
  read_by_trade(run.at("records"), ledger.records, read_record);
  read_by_trade(run.at("rules"), ledger.rules, read_rule);
  read_by_trade(run.at("upper_bounds"), ledger.gaps,
                [](const json& bound) { return bound.at("gaps").get<std::vector<double>>(); });
}

}  // namespace

std::string encode(const CheckpointBody& body) {
  json whole = {{"numerics", body.numerics}, {"job", body.job}, {"runs", json::array()}};
  for (const auto& [key, ledger] : body.ledgers) whole["runs"].push_back(write_run(key, ledger));
  for (const auto& [address, words] : body.unclaimed) {
    whole["format_1"].push_back({{"label", address.first}, {"index", address.second}, {"words", as_bytes(words)}});
  }
  std::string bytes;
  json::to_cbor(whole, bytes);
  return bytes;
}

CheckpointBody decode(std::string_view bytes) {
  try {
    const json whole = json::from_cbor(bytes);
    CheckpointBody body = {whole.at("numerics"), whole.at("job")};
    for (const json& run : whole.at("runs")) read_run(run, body.ledgers);
    for (const json& record : whole.value("format_1", json::array()))
      body.unclaimed[{record.at("label").get<u64>(), record.at("index").get<u64>()}] = as_words(record.at("words"));
    return body;
  } catch (const json::exception&) {
    throw DamagedCheckpoint();
  }
}

}  // namespace lockstep
