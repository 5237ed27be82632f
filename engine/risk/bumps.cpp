// The size of each bump, and the difference that each Greek is. Sizes come from a coarse scale, so that the trades of a
// book share their shifted markets.
#include "engine/risk/bumps.hpp"

#include <cmath>
#include <utility>

#include "engine/plan/time_grid.hpp"
#include "engine/risk/blend.hpp"

namespace lockstep {
namespace {

// In standard deviations of the log of the price.
constexpr double delta_step = 0.1;
constexpr double gamma_step = 0.3;
constexpr double smooth_share = 0.35;  // of those, for a value without steps, which is less noisy
constexpr double heston_share = 0.6;   // likewise for a density that may have a narrow peak
constexpr double drift_step = 0.05;    // for rho and theta

constexpr double vol_step = 0.05;       // of the vol
constexpr double intensity_step = 0.2;  // likewise

// The power of the root of 2 at or below it.
double coarse(double size) {
  const double power = std::ldexp(1.0, std::ilogb(size));
  return size >= power * sqrt(2.0) ? power * sqrt(2.0) : power;
}

class Differences {
 public:
  explicit Differences(const Subjects& subjects) : subjects_(subjects), book_(subjects.book()) {
    for (trade_ = 0; trade_ < subjects.size(); ++trade_) plan();
  }

  void run(Runner& runner) {
    std::vector<Variant*> wave;
    std::size_t trades = 0;
    for (auto& [name, variant] : variants_) {
      variant.name = name;
      wave.push_back(&variant);
      trades += variant.trades.size();
      if (trades < wave_trades && wave.size() < wave_books && &variant != &variants_.rbegin()->second) continue;
      run_wave(std::exchange(wave, {}), runner);
      trades = 0;
    }
    for (const Wanted& wanted : wanted_) {
      Row& row = subjects_.row_of(wanted.trade);
      const Figure figure = wanted.sum.times(book_.trades[wanted.trade].quantity);
      if (wanted.fault.empty() && is_finite(figure.value + figure.std_error)) {
        row.greeks.push_back({wanted.greek, wanted.input, figure.value, figure.std_error});
      } else {
        row.warnings.push_back(fmt::format("{}{}{} is left out, since a bump fails: {}", to_string(wanted.greek),
                                           wanted.input.empty() ? "" : " by ", wanted.input,
                                           wanted.fault.empty() ? "it overflows" : wanted.fault));
      }
    }
  }

 private:
  struct Wanted {
    std::size_t trade;
    Greek greek;
    std::string input;
    Blend sum = {};
    std::string fault = {};
  };

  struct Term {
    std::size_t position, wanted;
    double weight;
  };

  // One shifted market, and the trades that are valued on it.
  struct Variant {
    Shift shift;
    double time_side = 0;
    std::string name = {};
    std::vector<std::size_t> trades = {};
    std::vector<Term> terms = {};
  };

  const BookedTrade& trade() const { return book_.trades[trade_]; }
  const AssetData& asset(u32 index) const { return book_.market.assets[index]; }
  double horizon() const { return subjects_.survey_of(trade_).horizon; }

  // Without rare jumps, which leave the centre as narrow as it was.
  double spread(u32 index) const {
    const std::optional<Jumps>& jumps = asset(index).jumps;
    const double expected = jumps ? jumps->intensity * horizon() : 0;
    const double whole = asset(index).rough_variance(horizon());
    const double rare = jumps && expected < 2 ? expected * (jumps->mean * jumps->mean + jumps->vol * jumps->vol) : 0;
    return sqrt(max(whole - rare, 0.01 * whole));
  }

  // Relative. It never takes the spot across a level that is compared today.
  double spot_step(u32 index, double deviations) const {
    const Payoff& payoff = trade().payoff;
    const bool is_heston = std::holds_alternative<HestonParameters>(asset(index).diffusion);
    if (!payoff.right)
      deviations *= subjects_.survey_of(trade_).has_steps ? (is_heston ? heston_share : 1) : smooth_share;
    const double step = spread(index) > 0 ? std::clamp(deviations * spread(index), 1e-7, deviations) : 1e-5;
    return coarse(min(step, (payoff.is_at_a_level ? 0.3 : 0.9) * payoff.room));
  }

  // A share of the first period, and not so long that a forward drifts far against its spread.
  static double time_step(const BookedTrade& trade, const MarketData& market) {
    const TimeGrid grid(trade, market);
    const double first = grid.first_knot();
    double step = min(first / 2, max(0.05 * first, 0.002 * grid.end()));
    for (const u32 index : trade.payoff.assets) {
      const AssetData& asset = market.assets[index];
      const double longest = drift_step * sqrt(asset.rough_variance(grid.end())) * first / abs(asset.carry(0, first));
      step = min(max(longest, 1e-3 * first), step);
    }
    return step;
  }

  void start(Greek greek, std::string input) { wanted_.push_back({trade_, greek, std::move(input)}); }

  void add(double weight, const std::string& name, const Shift& shift = {}, double time_side = 0) {
    Variant& variant = variants_.try_emplace(name, Variant{shift, time_side}).first->second;
    if (variant.trades.empty() || variant.trades.back() != trade_) variant.trades.push_back(trade_);
    variant.terms.push_back({variant.trades.size() - 1, wanted_.size() - 1, weight});
  }

  void add_spots(double weight, std::initializer_list<std::pair<u32, double>> moves) {
    std::string name;
    Shift shift;
    for (const auto& [index, move] : moves) {
      name += fmt::format("spot {} {} ", index, move);
      shift.assets[index] = [move = move](Asset& quotes) { quotes.spot *= 1 + move; };
    }
    add(weight, name, shift);
  }

  // Central or, with no room below, of the same order on one side.
  void add_slope(const std::string& name, double step, bool has_room, const std::function<Shift(double)>& by) {
    using Points = std::vector<std::pair<double, double>>;
    for (const auto& [steps, weight] : has_room ? Points{{1, 0.5}, {-1, -0.5}} : Points{{0, -1.5}, {1, 2}, {2, -0.5}}) {
      add(weight / step, steps == 0 ? "" : fmt::format("{} {}", name, steps * step),
          steps == 0 ? Shift() : by(steps * step));
    }
  }

  void plan_delta(u32 index) {
    const double step = spot_step(index, delta_step);
    start(Greek::delta, asset(index).name);
    for (const double side : {1, -1}) add_spots(side / (2 * step * asset(index).spot), {{index, side * step}});
  }

  void plan_gamma(u32 index) {
    const double step = spot_step(index, gamma_step);
    const double weight = 1 / (step * asset(index).spot) / (step * asset(index).spot);
    start(Greek::gamma, asset(index).name);
    add(-2 * weight, "");
    for (const double side : {1, -1}) add_spots(weight, {{index, side * step}});
  }

  void plan_cross_gamma(u32 a, u32 b) {
    const auto [step_a, step_b] = std::pair(spot_step(a, gamma_step), spot_step(b, gamma_step));
    const double weight = 1 / (2 * step_a * asset(a).spot * step_b * asset(b).spot);
    start(Greek::cross_gamma, asset(a).name + ',' + asset(b).name);
    add(2 * weight, "");
    for (const double side : {1, -1}) {
      add_spots(weight, {{a, side * step_a}, {b, side * step_b}});
      add_spots(-weight, {{a, side * step_a}});
      add_spots(-weight, {{b, side * step_b}});
    }
  }

  void plan_vega(u32 index) {
    const auto [known, is_new] = vol_ranges_.try_emplace(index, infinity(), 0);
    auto& range = known->second;
    if (Model model; is_new) {
      each_vol(model = asset(index).quotes->model, [&](double& vol) {
        range = {min(range.first, vol), max(range.second, vol)};
      });
    }
    const double step = coarse(max(vol_step * max(range.first, range.second / 4), 1e-5));
    start(Greek::vega, asset(index).name);
    add_slope(fmt::format("vol {}", index), step, range.first > 2 * step, [&](double move) {
      return Shift{
          .assets = {{index, [=](Asset& quotes) { each_vol(quotes.model, [&](double& vol) { vol += move; }); }}}};
    });
  }

  void plan_rho() {
    double least = infinity();
    for (const u32 index : trade().payoff.assets) least = min(least, spread(index));
    const double last = max(trade().payoff.settlement.times->front(), 1e-3);
    start(Greek::rho, "");
    add_slope("rate", coarse(std::clamp(min(drift_step * least, 0.01) / last, 1e-6, 0.005)), true,
              [](double move) { return Shift{.rate = [=](TermStructure& rates) { add_to(rates, move); }}; });
  }

  // The paths lose time, and what is not paid today earns the short rate.
  void plan_theta() {
    start(Greek::theta, "");
    const Rule* rule = subjects_.rule_of(trade_);
    if (rule != nullptr && rule->exercises_today) return;
    const double rate = book_.market.rate.integral(time_tolerance) / time_tolerance;
    for (const auto [time, amount] : trade().payoff.owed)
      wanted_.back().sum.add(-rate, is_future(time) ? 0 : amount, 0, {});
    if (trade().payoff.outlook != Payoff::Outlook::simulated) return add(rate, "");
    for (const double side : {1, -1})
      add(rate / 2 + side / (2 * time_step(trade(), book_.market)), fmt::format("time {}", side), {}, side);
  }

  void plan_intensity(u32 index) {
    const double intensity = asset(index).jumps->intensity;
    const double step = coarse(intensity_step * max(intensity, 0.05));
    start(Greek::inputs, fmt::format("market.assets.{}.model.jumps.intensity", asset(index).name));
    add_slope(fmt::format("intensity {}", index), step, intensity >= step, [&](double move) {
      const auto shift = [=](Asset& quotes) {
        auto* merton = std::get_if<Merton>(&quotes.model);
        (merton != nullptr ? merton->jumps : std::get<Bates>(quotes.model).jumps).intensity += move;
      };
      return Shift{.assets = {{index, shift}}};
    });
  }

  void plan() {
    const std::vector<u32>& assets = trade().payoff.assets;
    const auto for_assets = [&](Greek greek, const auto& plan_one) {
      if (book_.wants(greek)) std::for_each(assets.begin(), assets.end(), plan_one);
    };
    for_assets(Greek::delta, [&](u32 index) { plan_delta(index); });
    for_assets(Greek::gamma, [&](u32 index) { plan_gamma(index); });
    for_assets(Greek::cross_gamma, [&](u32 a) {
      for (const u32 b : assets) {
        if (a < b) plan_cross_gamma(a, b);
      }
    });
    for_assets(Greek::vega, [&](u32 index) { plan_vega(index); });
    if (book_.wants(Greek::rho)) plan_rho();
    if (book_.wants(Greek::theta)) plan_theta();
    for_assets(Greek::inputs, [&](u32 index) {
      if (asset(index).jumps && trade().payoff.outlook == Payoff::Outlook::simulated) plan_intensity(index);
    });
  }

  void run_wave(const std::vector<Variant*>& wave, Runner& runner) {
    std::vector<std::unique_ptr<Book>> books(wave.size());
    const auto book_one = [&](std::size_t i) {
      books[i] = subjects_.shifted(wave[i]->trades, wave[i]->shift);
      for (BookedTrade& moved : books[i]->trades) {
        if (wave[i]->time_side != 0) moved.elapsed = wave[i]->time_side * time_step(moved, books[i]->market);
      }
    };
    runner.threads().for_each(wave.size(), book_one, runner.progress());
    std::vector<Valuation> valuations;
    valuations.reserve(wave.size());
    for (std::size_t i = 0; i < wave.size(); ++i)
      valuations.push_back(subjects_.valuation(*books[i], wave[i]->trades, wave[i]->name, true));
    runner.run(valuations);
    for (std::size_t i = 0; i < wave.size(); ++i) {
      for (const auto [position, wanted, weight] : wave[i]->terms) {
        const Valued& valued = valuations[i].values[position];
        const std::vector<Fault>& faults = books[i]->trades[position].faults;
        wanted_[wanted].sum.add(weight, valued);
        if (!faults.empty() || !valued.fault.empty())
          wanted_[wanted].fault = faults.empty() ? valued.fault : faults[0].cause;
      }
    }
  }

  const Subjects& subjects_;
  const Book& book_;
  std::size_t trade_ = 0;  // that is being planned
  std::vector<Wanted> wanted_;
  std::map<std::string, Variant> variants_;
  std::map<u32, std::pair<double, double>> vol_ranges_;  // of each asset's quotes
};

}  // namespace

void add_bumped_greeks(const Subjects& subjects, Runner& runner) { Differences(subjects).run(runner); }

std::size_t bump_count(const Book& book, const BookedTrade& trade) {
  const std::size_t assets = trade.payoff.assets.size();
  const auto times = [&](Greek greek, std::size_t count) { return book.wants(greek) ? count : 0; };
  return times(Greek::delta, 2 * assets) + times(Greek::vega, 2 * assets) + times(Greek::rho, 2) +
         times(Greek::theta, 2) +
         std::max(times(Greek::gamma, 2 * assets + 1), times(Greek::cross_gamma, assets * (assets + 1) + 1)) +
         times(Greek::inputs, 3);
}

}  // namespace lockstep
