// A bumped market is simulated on the same draws, with its rules and its regressions found again. Fits that were held
// would miss half of a vega. The hazard moves no path.
#include "engine/analyses/cva_greeks.hpp"

#include "engine/book/joint_paths.hpp"
#include "engine/greeks/bump_sizes.hpp"
#include "engine/greeks/vol_ladder.hpp"

namespace lockstep {
namespace {

constexpr double cva_spot_step = 0.1;       // in standard deviations, over a year at most
constexpr double cva_discount_step = 0.01;  // of the last payment
constexpr double largest_rate_step = 0.0025;
constexpr double hazard_step = 0x1p-20;

bool asks_for(const Book& book, Greek greek) { return std::ranges::count(book.spec->exposure->greeks, greek) != 0; }

class CvaGreeks {
 public:
  CvaGreeks(const BaseRun& base, const BookedSet& set, const SetEstimates& estimates, Runner& runner,
            Exposure& exposure)
      : base_(base),
        market_(base.book().market),
        set_(set),
        terms_(*base.book().exposure),
        estimates_(estimates),
        runner_(runner),
        exposure_(exposure),
        assets_(joint_market_assets(set, base.book())) {
    sort_distinct(assets_);
  }

  void add_deltas() {
    double largest = infinity();
    for (const std::size_t trade : set_.trades)
      largest = min(largest, largest_spot_bump(base_.book().trades[trade].payoff));
    for (const u32 index : assets_) {
      const AssetData& asset = market_.assets[index];
      if (asset.is_rate()) continue;
      const double spread = sqrt(asset.total_variance(std::clamp(estimates_.life, 1e-3, 1.0)));
      const double step = coarse(min(std::clamp(cva_spot_step * spread, 1e-4, cva_spot_step), largest));
      add({.greek = Greek::delta, .input = asset.name, .spots = asset.spot}, {"spot", asset.name, step}, true,
          [&](double move) {
            return Shift{.assets = {{index, [=](Asset& quotes) { quotes.spot *= 1 + move; }}}, .splits_ties = true};
          });
    }
  }

  void add_vegas() {
    for (const u32 index : assets_) {
      const AssetData& asset = market_.assets[index];
      const VolLadder ladder(asset, market_.clock);
      const double step = vol_bump(ladder.lowest(), ladder.highest());
      add({.greek = Greek::vega, .input = asset.name}, {"vol", asset.name, step}, ladder.lowest() > 2 * step,
          [&](double move) {
            return Shift{.assets = {{index, ladder.shift(0, ladder.rungs().size(), move)}}};
          });
    }
  }

  void add_rhos() {
    const double step = coarse(min(cva_discount_step / estimates_.life, largest_rate_step));
    for (const u32 currency : currencies_of(terms_.currency, assets_, market_)) {
      const std::string& name = market_.currency(currency).name;
      add({.greek = Greek::rho, .input = name}, {"rate", name, step}, true,
          [&](double move) { return rate_shift(currency, move); });
    }
  }

  void add_hazards() {
    const Credit& credit =
        std::ranges::find(base_.book().spec->exposure->netting_sets, set_.id, &NettingSet::id)->counterparty;
    const auto* const pillars = std::get_if<std::vector<Dated>>(&credit.hazard);
    const Clock& clock = market_.currency(terms_.currency).clock;
    Faults checked_already(0);
    const Place place(checked_already, "");
    for (std::size_t i = 0; i < (pillars != nullptr ? pillars->size() : 1); ++i) {
      LinearCombination slope;
      for (const auto& [steps, weight] : slope_points(true)) {
        TermStructure hazard = credit.hazard;
        (pillars != nullptr ? std::get<std::vector<Dated>>(hazard)[i].value : std::get<double>(hazard)) +=
            steps * hazard_step;
        slope.add(weight / hazard_step,
                  estimates_.cva({check_rates(hazard, clock, place), set_.counterparty.loss}, terms_.times));
      }
      keep({.greek = Greek::hazard,
            .input = pillars != nullptr ? "counterparty," + to_string((*pillars)[i].time) : "counterparty"},
           slope);
    }
  }

 private:
  // Today's exposure has a kink where the value is 0, which a bump may cross. So it keeps the side that it is on.
  LinearCombination cva_of(const SetEstimates& bumped) const {
    const bool is_owed = !estimates_.mean(0, ExposureMean::ee_after_payments).is_zero();
    const bool owes = !estimates_.mean(0, ExposureMean::ene_after_payments).is_zero();
    const double share = is_owed == owes ? 0.5 : (is_owed ? 1 : 0);  // of the value that counts
    const double weight = set_.counterparty.expected_loss(0, *std::ranges::find_if(terms_.times, is_future)) / 2;
    LinearCombination cva = bumped.cva(set_.counterparty, terms_.times);
    cva.add(weight * (share - 1), bumped.mean(0, ExposureMean::ee_after_payments));
    cva.add(-weight * share, bumped.mean(0, ExposureMean::ene_after_payments));
    return cva;
  }

  // A spot's move is relative.
  void add(Sensitivity greek, Move move, bool is_two_sided, const std::function<Shift(double)>& shift_by) {
    const double step = move.size;
    LinearCombination slope;
    try {
      for (const auto& [steps, weight] : slope_points(is_two_sided)) {
        move.size = steps * step;
        slope.add(
            weight / (step * greek.spots),
            steps == 0 ? cva_of(estimates_) : cva_of(simulate_set(base_, set_, runner_, move, shift_by(move.size))));
      }
    } catch (const FailedSet& failure) {
      exposure_.warnings.push_back(fmt::format("{}{}{} is left out, since on a bumped market {}",
                                               to_string(greek.greek), greek.input.empty() ? "" : " to ", greek.input,
                                               message({failure.faults.front()})));
      return;
    }
    keep(std::move(greek), slope);
  }

  void keep(Sensitivity greek, const LinearCombination& slope) {
    const Figure figure = slope.times(1);
    greek.value = figure.value;
    greek.std_error = figure.std_error;
    exposure_.greeks.push_back(std::move(greek));
  }

  const BaseRun& base_;
  const MarketData& market_;
  const BookedSet& set_;
  const ExposureTerms& terms_;
  const SetEstimates& estimates_;
  Runner& runner_;
  Exposure& exposure_;
  std::vector<u32> assets_;
};

}  // namespace

void add_cva_greeks(const BaseRun& base, const BookedSet& set, const SetEstimates& estimates, Runner& runner,
                    Exposure& exposure) {
  const auto wants = std::bind_front(asks_for, std::cref(base.book()));
  CvaGreeks greeks(base, set, estimates, runner, exposure);
  if (wants(Greek::delta)) greeks.add_deltas();
  if (wants(Greek::vega)) greeks.add_vegas();
  if (wants(Greek::rho)) greeks.add_rhos();
  if (wants(Greek::hazard)) greeks.add_hazards();
}

std::size_t cva_bump_count(const Book& book, const BookedSet& set) {
  const std::vector<u32> assets = joint_market_assets(set, book);
  const std::size_t prices =
      std::ranges::count_if(assets, [&](u32 asset) { return !book.market.assets[asset].is_rate(); });
  const auto bumps = [&](Greek greek, std::size_t inputs) { return asks_for(book, greek) ? 2 * inputs : 0; };
  return bumps(Greek::delta, prices) + bumps(Greek::vega, assets.size()) +
         bumps(Greek::rho, currencies_of(book.exposure->currency, assets, book.market).size());
}

}  // namespace lockstep
