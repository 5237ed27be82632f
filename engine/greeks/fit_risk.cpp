// How a fit follows its inputs is worked out once for each asset.
#include "engine/greeks/fit_risk.hpp"

#include "engine/calibration/local_vol_slopes.hpp"
#include "engine/greeks/inputs.hpp"
#include "engine/market/asset_fit.hpp"

namespace lockstep {
namespace {

// Derivatives by place, in the order in which they were first added to.
class InputTotals {
 public:
  void add(const std::string& place, double weight, const LinearCombination& term) {
    const auto [found, is_new] = positions_.try_emplace(place, totals_.size());
    if (is_new) totals_.emplace_back(place, LinearCombination());
    totals_[found->second].second.add(weight, term);
  }

  const InputPartials::ByPlace& totals() const { return totals_; }

 private:
  std::unordered_map<std::string, std::size_t> positions_;
  InputPartials::ByPlace totals_;
};

class FitResponse {
 public:
  FitResponse(const MarketData& market, u32 index, const InParallel& in_parallel)
      : asset_(market.assets[index]), fit_(*asset_.fit), index_(index), inputs_(rate_inputs(market, asset_.currency)) {
    if (asset_.base) std::ranges::move(rate_inputs(market, *asset_.base), std::back_inserter(inputs_));
    const std::string place = asset_.place + '.';
    for (const std::string& key : asset_.inputs->fitted_keys)
      fitted_places_.push_back(fmt::format("{}model.{}", place, key));
    for (const QuotedSmile& smile : asset_.inputs->sheet->smiles) {
      for (const QuotePoint& point : smile.points) rows_.push_back(point.row);
    }
    if (fit_.local_vol.fit) local_vol_.emplace(fit_.quotes, *fit_.local_vol.fit, in_parallel);
    if (!fitted_places_.empty()) parameters_.emplace(fit_.model, fit_.quotes, *fit_.parameters.fit);
    for (Input& input : asset_inputs(market, index)) {
      if (!is_fitted(input.place)) inputs_.push_back(std::move(input));
    }
    changes_.resize(inputs_.size());
    in_parallel(inputs_.size(), [&](std::size_t i) {
      const std::shared_ptr<const AssetFit> moved = shifted_asset(market, index, inputs_[i].perturbation)->fit;
      if (local_vol_) changes_[i].knots = local_vol_->change(moved->quotes);
      if (parameters_) changes_[i].parameters = parameters_->change(moved->model, moved->quotes);
    });
  }

  bool is_fitted(const std::string& place) const { return std::ranges::count(fitted_places_, place) != 0; }

  void add_terms(const InputPartials& partials, InputTotals& totals) const {
    std::vector<LinearCombination> by_parameters(fitted_places_.size());
    for (const auto& [place, partial] : partials.by_place) {
      if (is_fitted(place)) by_parameters[std::ranges::find(fitted_places_, place) - fitted_places_.begin()] = partial;
    }
    std::span<const LinearCombination> by_knots;
    if (const auto found = partials.by_knots.find(index_); found != partials.by_knots.end()) by_knots = found->second;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const auto add = [&](std::span<const LinearCombination> by_numbers, const std::vector<double>& changes) {
        for (std::size_t j = 0; j < by_numbers.size(); ++j) {
          if (changes[j] != 0 && !by_numbers[j].is_zero())
            totals.add(inputs_[i].place, changes[j] / inputs_[i].step, by_numbers[j]);
        }
      };
      add(by_knots, changes_[i].knots);
      add(by_parameters, changes_[i].parameters);
    }
    std::map<std::size_t, LinearCombination> by_rows;
    const auto add_rows = [&](std::span<const LinearCombination> by_numbers, const auto& slopes) {
      const auto by_quotes = [&](std::span<const double> values) { return slopes.by_quotes(values); };
      for (std::size_t i = 0; const LinearCombination& by_vol : LinearCombination::mapped(by_numbers, by_quotes)) {
        if (!by_vol.is_zero()) by_rows[rows_[i]].add(1, by_vol);
        ++i;
      }
    };
    if (local_vol_) add_rows(by_knots, *local_vol_);
    if (parameters_) add_rows(by_parameters, *parameters_);
    for (const auto& [row, total] : by_rows)
      totals.add(fmt::format("{}.{}", asset_.place, asset_.inputs->sheet->place_of(row)), 1, total);
  }

 private:
  // Of the fit's numbers, under an input's perturbation.
  struct Changes {
    std::vector<double> knots, parameters;
  };

  const AssetData& asset_;
  const AssetFit& fit_;
  u32 index_;
  std::vector<std::string> fitted_places_;
  std::vector<std::size_t> rows_;  // of each quote
  std::optional<LocalVolSlopes> local_vol_;
  std::optional<ParameterSlopes> parameters_;
  std::vector<Input> inputs_;
  std::vector<Changes> changes_;  // for each of those
};

void add_to_row(const BookedTrade& trade, const InputPartials& partials,
                const std::map<u32, std::optional<FitResponse>>& responses, Row& row) {
  std::vector<const FitResponse*> own;
  for (const u32 asset : trade.market_assets()) {
    if (const auto found = responses.find(asset); found != responses.end()) own.push_back(&found->second.value());
  }
  InputTotals totals;
  for (const auto& [place, partial] : partials.by_place) {
    const auto is_fitted = [&place = place](const FitResponse* response) { return response->is_fitted(place); };
    if (std::ranges::none_of(own, is_fitted)) totals.add(place, 1, partial);
  }
  for (const FitResponse* response : own) response->add_terms(partials, totals);
  std::vector<Sensitivity> inputs;
  for (const auto& [place, total] : totals.totals()) {
    const Figure figure = total.times(trade.scale());
    if (!is_finite(figure.value + figure.std_error))
      return void(row.warnings.emplace_back("inputs is left out, since the quotes do not settle the fit"));
    inputs.push_back({Greek::inputs, place, figure.value, figure.std_error});
  }
  std::ranges::move(inputs, std::back_inserter(row.greeks));
}

}  // namespace

void add_inputs_through_fits(const GreekTrades& greek_trades, Runner& runner) {
  const Book& book = greek_trades.book();
  std::vector<std::size_t> trades;
  std::map<u32, std::optional<FitResponse>> responses;
  for (std::size_t i = 0; i < greek_trades.size(); ++i) {
    if (const InputPartials* partials = greek_trades.partials_of(i); partials == nullptr || !partials->is_whole)
      continue;
    trades.push_back(i);
    for (const u32 asset : book.trades[i].market_assets()) {
      if (book.market.assets[asset].fit) responses[asset];
    }
  }
  if (trades.empty()) return;
  const InParallel in_parallel = [&](std::size_t count, const auto& task) {
    runner.threads().for_each(count, task, runner.progress());
  };
  runner.for_each(responses.size(), [&](std::size_t i) {
    auto& [asset, response] = *std::next(responses.begin(), static_cast<std::ptrdiff_t>(i));
    response.emplace(book.market, asset, in_parallel);
  });
  runner.for_each(trades.size(), [&](std::size_t i) {
    add_to_row(book.trades[trades[i]], *greek_trades.partials_of(trades[i]), responses, greek_trades.row_of(trades[i]));
  });
}

}  // namespace lockstep
