// A study as data for the page.
#include "engine/page/data.hpp"
#include "engine/page/histogram.hpp"

namespace lockstep {
namespace {

// Seven digits place a point on any screen, in less than half the text.
Json coordinates(const std::vector<double>& exact) {
  Json list = Json::array();
  for (const double x : exact)
    list.push_back(is_finite(x) ? Json::parse(fmt::format("{:.7g}", x), nullptr, false) : Json());
  return list;
}

Json thinned_coordinates(const std::vector<double>& all) {
  std::vector<double> kept;
  for (const std::size_t i : thinned(all.size())) kept.push_back(all[i]);
  return coordinates(kept);
}

Json convergence_data(const std::vector<Row>& prefixes) {
  Json points = Json::array();
  for (const Row& row : prefixes) {
    points.push_back({{"paths", row.paths}, {"price", row.price}, {"error", row.std_error}, {"margin", row.margin()}});
  }
  return points;
}

Json paths_data(const Sample& sample, const Landmarks& landmarks) {
  Json paths = {{"steps", sample.steps},
                {"times", coordinates(sample.times)},
                {"assets", sample.assets},
                {"has_bridge", landmarks.has_bridge}};
  for (const char* list : {"lines", "levels", "dates"}) paths[list] = Json::array();
  for (const auto& [path, asset, levels] : sample.lines) {
    paths["lines"].push_back(
        {{"path", path}, {"asset", asset}, {"value", sample.values[path]}, {"levels", coordinates(levels)}});
  }
  for (const auto& [path, rate, levels] : sample.discounts)
    paths["discounts"].push_back(
        {{"path", path}, {"asset", rate}, {"value", sample.values[path]}, {"levels", coordinates(levels)}});
  if (!sample.discounts.empty()) paths["random_rates"] = sample.random_rates;
  for (const auto& [name, is_barrier, values, times] : landmarks.levels) {
    paths["levels"].push_back({{"name", name},
                               {"is_barrier", is_barrier},
                               {"values", thinned_coordinates(values)},
                               {"times", thinned_coordinates(times)}});
  }
  for (const auto& [name, times] : landmarks.dates) {
    paths["dates"].push_back({{"name", name}, {"count", times.size()}, {"times", thinned_coordinates(times)}});
  }
  return paths;
}

Json payoff_data(std::vector<double> values, const Landmarks& landmarks, bool is_tilted) {
  // A path's value may overflow with its quantity where the price does not.
  std::erase_if(values, [](double value) { return !is_finite(value); });
  if (values.empty()) return nullptr;
  const Histogram histogram = histogram_of(std::move(values));
  Json atoms = Json::array();
  for (const auto [value, count] : histogram.atoms) atoms.push_back({{"value", value}, {"count", count}});
  return {{"count", histogram.count},
          {"percentiles", histogram.percentiles},
          {"atoms", std::move(atoms)},
          {"low", histogram.low},
          {"high", histogram.high},
          {"bins", histogram.bins},
          {"below", histogram.below},
          {"above", histogram.above},
          {"is_weighted", landmarks.is_weighted},
          {"is_tilted", is_tilted}};
}

}  // namespace

Json charts_data(const Study& study, const Book& book) {
  const Landmarks& landmarks = study.landmarks;
  return {{"convergence", convergence_data(study.prefixes)},
          {"paths", paths_data(study.sample, landmarks)},
          {"payoff", payoff_data(study.sample.values, landmarks, book.trades[study.trade].tails.is_tilted)}};
}

}  // namespace lockstep
