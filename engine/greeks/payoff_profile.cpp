// Watches the difference at each of a payoff's comparisons.
#include "engine/greeks/payoff_profile.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "engine/cpu/trace.hpp"
#include "engine/plan/plan.hpp"
#include "engine/program/rewriting.hpp"
#include "engine/trade/tails.hpp"

namespace lockstep {
namespace {

using Kind = Site::Kind;

// How far smoothing reaches each way, in standard deviations of the difference's move since it was last compared. A
// wider ramp would shift a barrier that is watched often. A script's reaches less far, since only one comparison
// on a path is turned.
constexpr double ramp_reach = 0.125;
constexpr double script_reach = 0.04;

// A bump for a level that is met at time t goes with the spread at this times t.
constexpr double patience = 2;
// A level beyond so many standard deviations is met later. The widest bump then goes half of the way to a kink,
// and a third of the way to a step, whose far tail is all that the value's slope may come from.
constexpr double near_kink = 2;
constexpr double near_step = 3;

constexpr u64 pilot_paths = 128;
constexpr u64 most_traced = u64{1} << 17;  // times of comparisons in one trace, which then takes 128 MiB

// From the mean distance, which a jump or two disturbs less than the mean square.
double deviation(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += is_finite(a[i] - b[i]) ? abs(a[i] - b[i]) : 0;
  return 1.25 * sum / static_cast<double>(a.size());
}

// The standard deviation of a normal that is as dense as the values are near 0. It is far below their own on the thin
// side of a skewed distribution, and at a narrow peak.
double deviation_near_zero(const std::vector<double>& sorted) {
  constexpr std::ptrdiff_t neighbours = 16;
  const std::ptrdiff_t count = std::ssize(sorted);
  if (count <= neighbours) return infinity();
  const std::ptrdiff_t below = std::ranges::lower_bound(sorted, 0.0) - sorted.begin();
  const std::ptrdiff_t first = std::clamp<std::ptrdiff_t>(below - neighbours / 2, 0, count - 1 - neighbours);
  const auto score = [&](std::ptrdiff_t rank) {
    return normal_quantile((static_cast<double>(rank) + 0.5) / static_cast<double>(count));
  };
  const double found = (sorted[first + neighbours] - sorted[first]) / (score(first + neighbours) - score(first));
  return found > 0 ? found : infinity();
}

class ComparisonSpread {
 public:
  // Returns the time by which the comparison has a wide spread.
  double see(std::span<const double> differences, double time, Kind kind) {
    std::vector<double> values(differences.begin(), differences.end());
    std::vector<double> sorted = values;
    std::erase_if(sorted, [](double value) { return !is_finite(value); });
    boost::sort::pdqsort_branchless(sorted.begin(), sorted.end());
    most_zeros_ = std::max(std::ranges::equal_range(sorted, 0.0).size(), most_zeros_);
    for (std::size_t i = 1; i < sorted.size(); ++i) {
      if (sorted[i] == sorted[i - 1] && sorted[i] != 0) nearest_shared_ = min(abs(sorted[i]), nearest_shared_);
    }
    const double median = sorted.empty() ? 0 : sorted[sorted.size() / 2];
    const double spread = sorted.empty() ? 0 : deviation(sorted, std::vector(sorted.size(), median));
    const double move = last_.empty() ? 0 : deviation(values, last_);
    for (std::size_t i = 0; i < last_.size(); ++i) repeats_ = repeats_ || (values[i] == last_[i] && values[i] != 0);
    moves_.push_back(min(move > 0 ? move : spread, 1.1 * deviation_near_zero(sorted)));
    last_ = std::move(values);
    const double distance = median / ((kind == Kind::crossing ? near_step : near_kink) * spread);
    return spread > 0 ? patience * time * max(distance * distance, 1.0) : infinity();
  }

  bool has_ties() const { return most_zeros_ > 0; }

  // Smoothing stops short of a value that many paths share, such as a floor.
  void judge(const Event& event, double reach, Site& site) const {
    const bool has_zeros = most_zeros_ > 1;
    double least = infinity();
    for (const double move : moves_) least = move > 0 ? min(move, least) : least;
    if (site.kind == Kind::kink || (site.kind == Kind::zero && !has_zeros) || !is_finite(least)) return;
    site.is_one_sided = has_zeros;
    site.repeats = repeats_;
    site.slopes.resize(event.times->size());
    for (std::size_t i = event.first; i < site.slopes.size(); ++i) {
      const double move = event.continuous ? least : max(moves_[i - event.first], least);
      site.slopes[i] = 1 / min(reach * move * (has_zeros ? 0.5 : 1), nearest_shared_);
    }
  }

 private:
  std::vector<double> last_, moves_;
  double nearest_shared_ = infinity();
  std::size_t most_zeros_ = 0;  // at one time
  bool repeats_ = false;
};

// The sites that one trace is to show: each is an event, or else the settlement, and one of its outputs.
using SiteGroup = std::vector<std::pair<std::size_t, std::size_t>>;

std::vector<SiteGroup> groups_that_fit(const Payoff& payoff, const Sites& sites, u64 steps) {
  std::vector<SiteGroup> groups(1);
  u64 traced = 0;
  for (std::size_t which = 0; which < sites.size(); ++which) {
    const Event& event = event_of(payoff, which);
    const u64 times = event.continuous ? steps : event.times->size();
    for (std::size_t i = 0; i < sites[which].size(); ++i) {
      if (traced > 0 && traced + times > most_traced) {
        groups.emplace_back();
        traced = 0;
      }
      groups.back().emplace_back(which, i);
      traced += times;
    }
  }
  return groups;
}

double largest_constant(const Payoff& payoff) {
  double largest = 1e-6;
  const auto look_at = [&](const Event& event) {
    for (const double constant : *event.constants)
      largest = is_finite(constant) ? max(abs(constant), largest) : largest;
  };
  std::for_each(payoff.events.begin(), payoff.events.end(), look_at);
  look_at(payoff.settlement);
  return largest;
}

}  // namespace

PayoffProfile profile_payoff(const BookedTrade& trade, const MarketData& market, bool wants_value, const Stages& stages,
                             Progress& progress) {
  if (trade.payoff.status != Payoff::Status::simulated) return {};
  PayoffProfile found = {find_sites(trade.payoff), trade.payoff.last_time()};
  // A kink in the settlement is met at the last time, so it tells nothing.
  const bool is_plain =
      std::all_of(found.sites.begin(), found.sites.end() - 1,
                  [](const std::vector<Site>& some) { return some.empty(); }) &&
      std::ranges::all_of(found.sites.back(), [](const Site& site) { return site.kind == Kind::kink; });
  found.has_steps = trade.payoff.is_general_right();  // at a decision, with no hedge to take the noise out
  if (!wants_value && (is_plain || trade.payoff.is_vanilla_right())) return found;

  double reach = trade.payoff.is_scripted || trade.payoff.right ? script_reach : ramp_reach;
  for (const u32 asset : trade.payoff.assets)
    reach = min(reach, 1.5 * ramp_reach * market.assets[asset].diffusion->peak_width(trade.payoff.last_time()));

  Pool pool;
  const Payoff probe = probed(trade.payoff, found.sites, pool);
  PathSpec paths = with_draws(paths_of(trade, market),
                              {.first_stream = first_pilot_stream, .samples = pilot_paths, .lane_samples = 1});
  paths.suits_sobol = false;
  const Plan plan(paths, market, {&probe});
  const Batch& batch = plan.batch();
  double size = 0;
  for (const SiteGroup& group : groups_that_fit(probe, found.sites, batch.steps())) {
    TraceRequest request = {.events = std::vector<std::vector<u32>>(probe.events.size()),
                            .settlement = {probe.settlement.code->value}};
    std::vector<std::size_t> columns;
    for (const auto& [which, i] : group) {
      std::vector<u32>& wanted = which < probe.events.size() ? request.events[which] : request.settlement;
      columns.push_back(wanted.size());
      wanted.push_back(event_of(probe, which).code->outputs[i]);
    }
    Trace traced = trace(batch, {0, pilot_paths}, request, stages, progress);
    size = 0;
    for (const double value : traced.settlement.at(0, 0)) size += abs(value) / pilot_paths;

    traced.events.push_back({{batch.steps() - 1}, std::move(traced.settlement)});
    for (std::size_t k = 0; k < group.size(); ++k) {
      const auto [which, i] = group[k];
      const auto& [steps, results] = traced.events[which];
      ComparisonSpread spread;
      for (std::size_t time = 0; time < steps.size(); ++time) {
        progress.poll();
        found.horizon =
            min(spread.see(results.at(time, columns[k]), batch.times[steps[time]], found.sites[which][i].kind),
                found.horizon);
      }
      spread.judge(event_of(trade.payoff, which), reach, found.sites[which][i]);
      found.has_ties = found.has_ties || spread.has_ties();
      found.has_steps = found.has_steps || !found.sites[which][i].slopes.empty();
    }
  }
  found.typical_value = is_finite(size) && size > 1e-100 ? size : largest_constant(trade.payoff);
  // The pilot misses what a tilt is for.
  if (trade.tails.is_tilted) found.typical_value = max(found.typical_value, value_past_forwards(trade, market));
  return found;
}

}  // namespace lockstep
