// A calibration as JSON, as CSV with a line for each quote, and as a table for a reader.
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/write/calibration_json.hpp"
#include "engine/write/csv_text.hpp"
#include "engine/write/text_table.hpp"
#include "models/model_keys.hpp"

namespace lockstep {
namespace {

Json time_json(const Time& time) {
  const double* years = std::get_if<double>(&time.value);
  return years != nullptr ? Json(*years) : Json(to_string(time));
}

Json quote_json(const FittedQuote& quote) {
  Json item = {{"row", quote.row}, {"expiry", time_json(quote.expiry)}};
  if (quote.strike) item["strike"] = *quote.strike;
  if (quote.option) item["option"] = quote.option == Option::call ? "call" : "put";
  if (!quote.pillar.empty()) item["pillar"] = quote.pillar;
  if (!quote.dropped.empty()) {
    item["dropped"] = quote.dropped;
    return item;
  }
  item.update(Json{{"market_vol", quote.market_vol}, {"model_vol", quote.model_vol}});
  if (quote.bid_vol && quote.ask_vol) item.update(Json{{"bid_vol", *quote.bid_vol}, {"ask_vol", *quote.ask_vol}});
  if (quote.is_stale) item["stale"] = true;
  if (quote.arbitrage > 0) item["arbitrage"] = quote.arbitrage;
  return item;
}

Json asset_json(const AssetCalibration& asset) {
  Json item = {{"parameters", model_json(asset.parameters)},
               {"fitted", asset.fitted},
               {"rms_error", asset.rms_error},
               {"max_error", asset.max_error},
               {"inside_spread", asset.inside_spread ? Json(*asset.inside_spread) : Json()},
               {"ignored_columns", asset.ignored_columns},
               {"warnings", asset.warnings}};
  for (const auto& [expiry, time, forward] : asset.forwards)
    item["forwards"].push_back({{"expiry", time_json(expiry)}, {"time", time}, {"forward", forward}});
  for (const FittedQuote& quote : asset.quotes) item["quotes"].push_back(quote_json(quote));
  return item;
}

std::string vol_points(double vol) { return fmt::format("{:.3f}", 100 * vol); }

// As a job would have it, so that it can be pasted into one.
std::string model_text(const Json& model) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : model.items()) {
    const std::string text = value.is_object()         ? model_text(value)
                             : value.is_number_float() ? fmt::format("{:.6g}", value.get<double>())
                             : value.is_string()       ? value.get<std::string>()
                                                       : value.dump();
    parts.push_back(fmt::format("{}: {}", key, text));
  }
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

struct ExpiryErrors {
  std::size_t count = 0, spreads = 0, inside = 0;
  double squares = 0, largest = 0;
};

std::string expiries_table(const AssetCalibration& asset) {
  std::map<double, ExpiryErrors> by_time;
  for (const FittedQuote& quote : asset.quotes) {
    if (!quote.dropped.empty()) continue;
    ExpiryErrors& errors = by_time[quote.time];
    errors.spreads += quote.is_inside_spread.has_value() ? 1 : 0;
    errors.inside += quote.is_inside_spread == true ? 1 : 0;
    if (quote.is_stale) continue;
    const double error = abs(quote.model_vol - quote.market_vol);
    ++errors.count;
    errors.squares += error * error;
    errors.largest = max(errors.largest, error);
  }
  std::vector<TableLine> lines = {{"expiry", "forward", "quotes", "rms error", "max error"}};
  if (asset.inside_spread) lines[0].emplace_back("inside spread");
  for (const auto& [expiry, time, forward] : asset.forwards) {
    const auto [count, spreads, inside, squares, largest] = by_time[time];
    lines.push_back({shown_time(expiry), fmt::format("{:.6g}", forward), std::to_string(count),
                     vol_points(sqrt(squares / static_cast<double>(count))), vol_points(largest)});
    if (spreads > 0) lines.back().push_back(fmt::format("{} of {}", inside, spreads));
  }
  return text_table(lines);
}

std::string notes_on(const AssetCalibration& asset) {
  constexpr std::size_t most_rows = 8;
  std::map<std::string, std::vector<std::size_t>> rows;
  for (const FittedQuote& quote : asset.quotes) {
    if (!quote.dropped.empty()) rows["dropped, since " + quote.dropped].push_back(quote.row);
    if (quote.is_stale) rows["stale, and so given no weight"].push_back(quote.row);
  }
  std::string notes;
  for (const auto& [what, list] : rows) {
    notes += fmt::format("{} {}: row{} {}{}\n", list.size(), what, list.size() > 1 ? "s" : "",
                         fmt::join(std::span(list).first(std::min(list.size(), most_rows)), ", "),
                         list.size() > most_rows ? ", ..." : "");
  }
  if (!asset.ignored_columns.empty())
    notes += printable(fmt::format("ignored columns: {}", fmt::join(asset.ignored_columns, ", "))) + '\n';
  for (const std::string& warning : asset.warnings) notes += fmt::format("warning: {}\n", printable(warning));
  return notes.empty() ? notes : notes + '\n';
}

}  // namespace

Json model_json(const Model& model) {
  Json json = {{"type", std::visit([](const auto& keys) { return keys.type; }, model)}};
  each_parameter(model, [&]<class Value>(std::string key, const ParameterTraits&, const Value& value) {
    std::ranges::replace(key, '.', '/');
    const Json::json_pointer place('/' + key);
    if constexpr (std::is_arithmetic_v<Value>) {
      json[place] = value;
    } else if constexpr (std::is_same_v<Value, TermStructure>) {
      if (const double* flat = std::get_if<double>(&value)) return void(json[place] = *flat);
      for (const Dated& pillar : std::get<1>(value)) json[place][to_string(pillar.time)] = pillar.value;
    }
  });
  return json;
}

std::string to_json(const Calibration& calibration) {
  Json json = {{"version", format_version}, {"numerics", numerics_version}, {"digest", calibration.digest}};
  json["assets"] = Json::object();
  for (const auto& [name, asset] : calibration.assets) json["assets"][name] = asset_json(asset);
  for (const auto& [currency, vols] : calibration.rate_vols) {
    for (const FittedRateVol& fitted : vols) json["rate_vols"][currency][to_string(fitted.expiry)] = fitted.vol;
  }
  json["run"] = run_json(calibration.run);
  return json_text(json) + '\n';
}

std::string to_csv(const Calibration& calibration) {
  constexpr std::array keys = {"row",       "expiry",  "strike",  "option", "pillar",    "market_vol",
                               "model_vol", "bid_vol", "ask_vol", "stale",  "arbitrage", "dropped"};
  std::string text = fmt::format("asset,{}\n", fmt::join(keys, ","));
  for (const auto& [name, asset] : calibration.assets) {
    for (const FittedQuote& quote : asset.quotes) {
      const Json item = quote_json(quote);
      text += csv_text(name);
      for (const char* key : keys) {
        text += ',';
        if (item.contains(key))
          text += item[key].is_string() ? csv_text(item[key].get<std::string>()) : item[key].dump();
      }
      text += '\n';
    }
  }
  for (const auto& [currency, vols] : calibration.rate_vols) {
    for (std::size_t row = 0; row < vols.size(); ++row)
      text += fmt::format("{},{},{},,,hull_white,,{},,,,,\n", csv_text(currency), row,
                          csv_text(to_string(vols[row].expiry)), vols[row].vol);
  }
  return text;
}

std::string to_table(const Calibration& calibration) {
  std::string text;
  for (const auto& [name, asset] : calibration.assets) {
    text +=
        fmt::format("{}: {}\nerrors in vol points: rms {}, max {}", printable(name),
                    model_text(model_json(asset.parameters)), vol_points(asset.rms_error), vol_points(asset.max_error));
    if (asset.inside_spread) text += fmt::format("; {:.1f}% inside their spreads", 100 * *asset.inside_spread);
    text += "\n\n" + expiries_table(asset) + '\n' + notes_on(asset);
  }
  for (const auto& [currency, vols] : calibration.rate_vols) {
    std::vector<TableLine> lines = {{"up to", "vol, bp"}};
    for (const FittedRateVol& fitted : vols)
      lines.push_back({shown_time(fitted.expiry), fmt::format("{:.2f}", 1e4 * fitted.vol)});
    text += fmt::format("{}: hull_white, which meets each swaption exactly\n\n{}\n", printable(currency),
                        text_table(lines));
  }
  const Run& run = calibration.run;
  if (!run.gpu_failure.empty()) text += fmt::format("warning: {}\n\n", printable(run.gpu_failure));
  return text + fmt::format("digest {}\n{:.3f} s on {}\n", calibration.digest, run.seconds, to_string(run));
}

}  // namespace lockstep
