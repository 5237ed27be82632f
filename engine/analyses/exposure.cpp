// The sets run one after another, and each fails by itself.
#include "engine/analyses/exposure.hpp"

#include "engine/analyses/cva_greeks.hpp"

namespace lockstep {
namespace {

constexpr double eepe_horizon = 1;  // in years
constexpr std::size_t most_set_warnings = 20;

// A residual can take a mean that is nearly 0 below it.
Figure at_least_zero(const LinearCombination& estimate) {
  const Figure figure = estimate.times(1);
  return {max(figure.value, 0.0) + 0.0, figure.std_error};
}

std::vector<ExposurePoint> profile_of(const SetEstimates& estimates, const Book& book) {
  const ExposureRequest& request = *book.spec->exposure;
  const bool counts_payments = request.payments_on_date == PaymentsOnDate::count;
  std::vector<ExposurePoint> profile;
  for (const double time : book.exposure->times) {
    const std::size_t point = profile.size() + 1;
    const auto mean = [&](ExposureMean which) { return at_least_zero(estimates.mean(point, which)); };
    profile.push_back(
        {.time = time,
         .date = book.market.clock.date(time),
         .ee = mean(ExposureMean::ee),
         .ene = mean(ExposureMean::ene),
         .discounted_ee = mean(counts_payments ? ExposureMean::ee_before_payments : ExposureMean::ee_after_payments),
         .discounted_ene = mean(counts_payments ? ExposureMean::ene_before_payments : ExposureMean::ene_after_payments),
         .pfe = point < estimates.quantiles.size() ? estimates.quantiles[point]
                                                   : std::vector<Figure>(request.quantiles.size())});
  }
  return profile;
}

// Each step takes the highest EE up to its end, from today's on.
Figure effective_epe(const SetEstimates& estimates, std::span<const double> times) {
  const double horizon = std::min({eepe_horizon, estimates.life, times.back()});
  if (!is_future(horizon)) return at_least_zero(estimates.mean(0, ExposureMean::ee));
  LinearCombination average;
  const LinearCombination* highest = &estimates.mean(0, ExposureMean::ee);
  double start = 0;
  for (std::size_t point = 1; is_before(start, horizon); ++point) {
    const LinearCombination& own = estimates.mean(point, ExposureMean::ee);
    if (own.times(1).value > highest->times(1).value) highest = &own;
    const double end = min(times[point - 1], horizon);
    average.add((end - std::exchange(start, end)) / horizon, *highest);
  }
  return at_least_zero(average);
}

void add_warnings(std::span<const std::string> warnings, Exposure& exposure) {
  const std::size_t shown = std::min(warnings.size(), most_set_warnings);
  std::ranges::copy(warnings.first(shown), std::back_inserter(exposure.warnings));
  if (shown < warnings.size())
    exposure.warnings.push_back(fmt::format("and {} more warnings", warnings.size() - shown));
}

// Throws FailedSet.
Exposure exposure_of(const BaseRun& base, const BookedSet& set, Runner& runner) {
  const ExposureTerms& terms = *base.book().exposure;
  Exposure exposure = {.id = set.id, .quantiles = base.book().spec->exposure->quantiles, .warnings = set.warnings};
  for (const std::size_t trade : set.trades) {
    const Row& row = *base.rows[trade];
    if (row.status == Status::error)
      throw FailedSet{{set.fault(fmt::format("its trade {} has failed", in_quotes(row.id)))}};
    exposure.value = {exposure.value.value + row.price, exposure.value.std_error + row.std_error};
  }
  if (!set.faults.empty()) throw FailedSet{set.faults};
  if (set.trades.empty()) exposure.warnings.emplace_back("no instrument has it as its netting_set");

  SetEstimates estimates = simulate_set(base, set, runner);
  exposure.cva = at_least_zero(estimates.cva(set.counterparty, terms.times));
  exposure.dva = at_least_zero(estimates.dva(terms.own, terms.times));
  exposure.eepe = effective_epe(estimates, terms.times);
  exposure.paths = estimates.paths;
  exposure.profile = profile_of(estimates, base.book());
  exposure.trades = std::move(estimates.trades);
  if (exposure.cva.value == 0) {
    for (NettedTrade& trade : exposure.trades) trade.cva.value = 0;
  }
  if (is_before(terms.times.back(), estimates.life)) {
    exposure.warnings.push_back(
        fmt::format("its last payment is at {}, and the CVA counts no default after the last of the times",
                    base.book().market.clock.describe(estimates.life)));
  }
  add_warnings(estimates.warnings, exposure);
  add_cva_greeks(base, set, estimates, runner, exposure);
  return exposure;
}

}  // namespace

void expect_exposures(const Book& book, Progress& progress) {
  for (const BookedSet& set : book.netting_sets())
    progress.expect(rough_cost(set, *book.exposure) * static_cast<double>(1 + cva_bump_count(book, set)));
}

std::vector<Exposure> find_exposures(const BaseRun& base, Runner& runner) {
  std::vector<Exposure> exposures;
  for (const BookedSet& set : base.book().netting_sets()) {
    try {
      exposures.push_back(exposure_of(base, set, runner));
    } catch (FailedSet& failure) {
      exposures.push_back({.id = set.id, .status = Status::error, .faults = std::move(failure.faults)});
    }
  }
  return exposures;
}

}  // namespace lockstep
