// Without collateral, a fit gives only the sign of the set's value, and the flows on the path give its size. An error
// in the fit then moves EE only in the second order.
#include "engine/exposure/set_statistics.hpp"

namespace lockstep {

SetStatistics::SetStatistics(const SetContext& set, const BookedSet& booked, const ExposureTerms& terms,
                             PaymentsOnDate payments, std::size_t shares, bool is_profiled)
    : set_(set),
      booked_(booked),
      terms_(terms),
      counts_payments_(payments == PaymentsOnDate::count),
      shares_(shares),
      is_profiled_(is_profiled),
      point_count_(1 + (std::ranges::upper_bound(terms.times, set.joint.valuations.back() + time_tolerance) -
                        terms.times.begin())) {
  for (std::size_t point = 0; point < point_count_; ++point) {
    add_means(point);
    add_rows(point);
  }
}

u32 SetStatistics::first_word(std::size_t point, ExposureMean mean) {
  const u32 before = static_cast<u32>(point) * static_cast<u32>(ExposureMean::count) + static_cast<u32>(mean);
  return undefined_word + 1 + before * binned_words;
}

u32 SetStatistics::first_word_of_share(std::size_t trade) const {
  return first_word(point_count_, {}) + static_cast<u32>(trade) * binned_words;
}

PanelTask SetStatistics::task(std::span<const PanelProgram> trades) const {
  return {set_.paths.batch(), set_.paths.rows(), trades, first_word_of_share(shares_),
          PanelTask::Netting{.statistics = &program_,
                             .accounts = set_.accounts(),
                             .counted = is_profiled_ ? static_cast<u32>(point_count_) : 0,
                             .first_share = shares_ != 0 ? std::optional(first_word_of_share(0)) : std::nullopt}};
}

std::size_t SetStatistics::valuation_at(double time) const {
  const std::vector<double>& valuations = set_.joint.valuations;
  return std::ranges::partition_point(valuations, [&](double own) { return is_before(own, time); }) -
         valuations.begin();
}

Expr SetStatistics::discount(PathPoint& now) const {
  return times(set_.market.rate(set_.currency()).discount(now.time()), exp(-now.interest_surprise(set_.currency())));
}

SetStatistics::Uncovered SetStatistics::uncovered(PathPoint& now, bool counts_payments) const {
  const auto value_at = [&](double time) {
    const Expr after = now.row(set_.row_of(valuation_at(time), SetContext::after_payments));
    return counts_payments ? after + now.row(set_.row_of(valuation_at(time), SetContext::due)) : after;
  };
  const Expr value = value_at(now.time());
  if (!booked_.margin) return {value, 0};
  const auto [threshold, own_threshold, period] = *booked_.margin;
  const Expr called_on = value_at(now.time() - period);
  const Expr unsecured = min(max(called_on, -own_threshold / set_.unit), threshold / set_.unit);
  return {value - called_on + unsecured, called_on && 1 - unsecured / called_on};
}

// Products, where a select would hide a value that is not a number.
void SetStatistics::add_means(std::size_t point) {
  PathPoint now(set_, time_of(point));
  const Expr residual = now.row(set_.row_of(valuation_at(now.time()), SetContext::residual));
  std::vector<Expr> owed;  // before payments, and after them
  std::vector<Expr> owing;
  for (const bool counts_payments : {true, false}) {
    const Expr amount = uncovered(now, counts_payments).amount;
    owed.push_back((amount > 0) * (amount + residual));
    owing.push_back((amount < 0) * -(amount + residual));
  }
  const std::size_t shown = counts_payments_ ? 0 : 1;
  const Expr factor = discount(now);
  for (const Expr& mean :
       {owed[shown], owing[shown], factor * owed[0], factor * owed[1], factor * owing[0], factor * owing[1]})
    now.output(mean);
  now.add_to(program_, PanelCall::Kind::bin, first_word(point, {}));
}

// The CVA is of degree 1 in the trades' values, given the share of them that is covered. So their weights are its
// derivatives (Euler's allocation: Pykhtin and Rosen 2010).
void SetStatistics::add_rows(std::size_t point) {
  PathPoint now(set_, time_of(point));
  const PanelLayout layout = {.recorded = set_.paths.rows(), .accounts = set_.accounts()};
  if (is_profiled_) now.post(layout.first_counted() + static_cast<u32>(point), uncovered(now, counts_payments_).amount);
  const double period = booked_.margin ? booked_.margin->period : 0;
  for (const bool counts_payments : {true, false}) {
    const std::size_t other = counts_payments ? point - 1 : point + 1;
    if (shares_ == 0 || other > terms_.times.size()) continue;
    const auto [amount, covered_share] = uncovered(now, counts_payments);
    const double loss = abs(booked_.counterparty.expected_loss(now.time(), time_of(other))) / 2;
    const Expr weight = amount > 0 && loss * discount(now);
    const auto weigh = [&](double time, SetContext::Account account, Expr by) {
      if (account != SetContext::due || counts_payments)
        now.post(set_.row_of(valuation_at(time), account) + layout.accounts, by);
    };
    weigh(now.time(), SetContext::residual, weight);
    for (const SetContext::Account account : {SetContext::after_payments, SetContext::due}) {
      weigh(now.time(), account, weight);
      weigh(now.time() - period, account, times(-weight, covered_share));
    }
  }
  now.add_to(program_);
}

}  // namespace lockstep
