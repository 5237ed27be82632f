// The ranges of its keys, and which trades each set has.
#include "engine/book/netting_sets.hpp"

#include <unordered_map>

#include "engine/book/requests.hpp"
#include "rng/path_layout.hpp"

namespace lockstep {
namespace {

constexpr double fewest_tail_paths = 10;  // beyond a quantile
constexpr u64 fewest_default_training_paths = 16'384;

CreditCurve check_credit(const Credit& credit, const Clock& clock, const Place& place) {
  const Place at = place["hazard"];
  CreditCurve checked = {check_rates(credit.hazard, clock, at), 1 - place["recovery"].within(credit.recovery, 0, 1)};
  at.non_negative(checked.hazard.today());
  const std::span<const Curve::Pillar> pillars = checked.hazard.pillars();
  for (std::size_t i = 1; i < pillars.size(); ++i) {
    if (checked.hazard.integral(pillars[i - 1].time, pillars[i].time) >= -1e-12) continue;
    at.fail("the chance of survival rises between {} and {}; each pillar is the average hazard up to its time",
            clock.describe(pillars[i - 1].time), clock.describe(pillars[i].time));
  }
  return checked;
}

MarginTerms check_collateral(const Collateral& given, const Clock& clock, const Place& place, BookedSet& set) {
  const auto threshold = [&](const char* key, double x) { return x == infinity() ? x : place[key].non_negative(x); };
  MarginTerms margin = {threshold("threshold", given.threshold), 0, 0};
  margin.own_threshold = given.own_threshold ? threshold("own_threshold", *given.own_threshold) : margin.threshold;
  if (!given.margin_period) {
    set.warnings.emplace_back("collateral has no margin_period, so it arrives at once and understates the exposure");
    return margin;
  }
  const Place at = place["margin_period"];
  if (std::holds_alternative<Date>(given.margin_period->value)) at.fail("must be a length of time, like 14D");
  margin.period = at.non_negative(clock.length(*given.margin_period, at));
  if (margin.period >= 1) at.fail("must be less than a year; a plain number counts years, and 14 days are written 14D");
  return margin;
}

std::vector<double> check_times(const Schedule& schedule, const Clock& clock, const Place& place) {
  if (!std::holds_alternative<std::vector<Time>>(schedule) && !own_end(schedule)) {
    place["end"].fail("is required");
    return {};
  }
  std::vector<double> times = clock.times(schedule, 0, std::nullopt, place);
  if (times.size() > limits::exposure_times)
    place.fail("may have at most {} times, and has {}", limits::exposure_times, times.size());
  if (!times.empty() && is_past(times.front())) place.fail("{} is before today", clock.describe(times.front()));
  if (!times.empty() && !is_future(times.back())) place.fail("needs a time after today");
  return times;
}

// Of the job's own keys, those that only a price has are passed over.
Sampling check_sampling(const Simulation& own, const Book& book, const Place& place) {
  check_simulation(own, book.settings(own), place);
  const auto refuse = [&](const char* key, bool is_given) {
    if (is_given) place[key].fail("is for prices, and has no use in exposure");
  };
  refuse("tolerance", own.tolerance.has_value());
  refuse("control_variate", own.control_variate == true);
  refuse("upper_bound", own.upper_bound == true);
  refuse("step_bias", own.step_bias == true);
  refuse("precision", own.precision == Precision::single_precision);
  const Simulation keys = book.settings(own);
  Sampling sampling = resolve({.paths = keys.tolerance ? own.paths : keys.paths,  // a cap is no choice of paths
                               .seed = keys.seed,
                               .generator = keys.generator,
                               .steps_per_year = keys.steps_per_year,
                               .antithetic = keys.antithetic,
                               .replicates = keys.replicates,
                               .training_paths = keys.training_paths});
  if (!keys.training_paths)
    sampling.training_paths = std::clamp(2 * sampling.paths(), fewest_default_training_paths, sampling.training_paths);
  sampling.samples = divide_up(sampling.samples, twister_tile) * twister_tile;
  return sampling;
}

void check_figures(const ExposureRequest& request, const Place& place) {
  check_confidences(request.quantiles, limits::exposure_quantiles, place["quantiles"]);
  for (const Greek greek : request.greeks) {
    if (std::ranges::count(cva_greeks, greek) == 0)
      place["greeks"].fail("a CVA has delta, vega, rho and hazard, and no {}", to_string(greek));
  }
}

void add_members(const JobSpec& spec, std::vector<BookedSet>& sets, const Place& job) {
  std::vector<std::string_view> names;
  std::unordered_map<std::string_view, BookedSet*> by_name;
  for (BookedSet& set : sets) {
    names.push_back(set.id);
    if (!by_name.emplace(set.id, &set).second) Place(job.faults(), set.place()).fail("is given twice");
  }
  for (std::size_t i = 0; i < spec.instruments.size() && !job.faults().full(); ++i) {
    const std::optional<std::string>& name = spec.instruments[i].netting_set;
    if (!name) continue;
    if (const auto found = by_name.find(*name); found != by_name.end()) {
      found->second->trades.push_back(i);
    } else if (!sets.empty()) {
      // Its own set, whichever that is, would be wrong without it.
      job["instruments"][i]["netting_set"].fail("exposure.netting_sets has no {}{}", in_quotes(*name),
                                                suggestion(*name, names));
    }
  }
}

}  // namespace

ExposureTerms check_exposure(const Book& book, const Place& job) {
  const ExposureRequest& request = *book.spec->exposure;
  const Place place = job["exposure"];
  const u32 currency = book.market.currencies->find(book.reporting_currency()).value_or(0);
  const Clock& clock = book.market.currency(currency).clock;
  job.faults().take_unit_slips();
  ExposureTerms terms = {.times = check_times(request.times, clock, place["times"]),
                         .own = request.own ? check_credit(*request.own, clock, place["own"]) : CreditCurve(),
                         .sampling = check_sampling(request.simulation, book, place["simulation"]),
                         .currency = currency,
                         .sets = {}};
  std::vector<std::string> warnings = job.faults().take_unit_slips();
  check_figures(request, place);
  const auto is_too_far = [&](double quantile) {
    return (1 - quantile) * static_cast<double>(terms.sampling.paths()) < fewest_tail_paths;
  };
  if (std::ranges::any_of(request.quantiles, is_too_far)) {
    warnings.push_back(fmt::format(
        "fewer than {} paths lie beyond the highest quantile, so its PFE may be too low by more than its error",
        fewest_tail_paths));
  }
  const Place sets = place["netting_sets"];
  const std::size_t count = request.netting_sets.size();
  if (count == 0 || count > limits::netting_sets || count * terms.times.size() > limits::exposure_points) {
    sets.fail("needs from 1 to {} sets, with at most {} times in all", limits::netting_sets, limits::exposure_points);
    return terms;
  }
  for (const NettingSet& given : request.netting_sets) {
    if (given.id.empty()) sets.fail("a netting set needs a name");
    BookedSet& set = terms.sets.emplace_back(BookedSet{.id = given.id, .warnings = warnings});
    set.counterparty = check_credit(given.counterparty, clock, sets[set.id]["counterparty"]);
    if (given.collateral) set.margin = check_collateral(*given.collateral, clock, sets[set.id]["collateral"], set);
    std::ranges::move(job.faults().take_unit_slips(), std::back_inserter(set.warnings));
  }
  add_members(*book.spec, terms.sets, job);
  return terms;
}

}  // namespace lockstep
