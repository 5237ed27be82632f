// For each point, one call bins the means, and another writes the rows that are counted and the accounts' weights.
#include "engine/exposure/set_statistics.hpp"

namespace lockstep {

SetStatistics::SetStatistics(const NetExposure& net, std::size_t shares, bool is_profiled)
    : net_(net), shares_(shares), is_profiled_(is_profiled) {
  for (std::size_t point = 0; point < net.point_count(); ++point) {
    add_means(point);
    add_rows(point);
  }
}

u32 SetStatistics::first_word(std::size_t point, u32 mean) {
  return first_binned_word(static_cast<u32>(point) * exposure_means + mean);
}

u32 SetStatistics::first_word_of_share(std::size_t trade) const {
  return first_word(net_.point_count(), static_cast<u32>(trade));
}

PanelTask SetStatistics::task(std::span<const PanelProgram> trades) const {
  return {net_.set.paths.batch(), net_.set.paths.rows(), trades, first_word_of_share(shares_),
          PanelTask::Netting{.statistics = &program_,
                             .accounts = net_.set.accounts(),
                             .counted = is_profiled_ ? static_cast<u32>(net_.point_count()) : 0,
                             .first_share = shares_ != 0 ? std::optional(first_word_of_share(0)) : std::nullopt}};
}

void SetStatistics::add_means(std::size_t point) {
  PathPoint now(net_.set, net_.time_of(point));
  for (const Expr& mean : net_.for_means(now)) now.output(mean);
  now.add_to(program_, PanelCall::Kind::bin, first_word(point, 0));
}

// The CVA is of degree 1 in the trades' values, given the share of them that is covered. So their weights are its
// derivatives (Euler's allocation: Pykhtin and Rosen 2010).
void SetStatistics::add_rows(std::size_t point) {
  PathPoint now(net_.set, net_.time_of(point));
  const PanelLayout layout = {.recorded = net_.set.paths.rows(), .accounts = net_.set.accounts()};
  if (is_profiled_) now.post(layout.first_counted() + static_cast<u32>(point), net_.uncovered(now, net_.shown).amount);
  const double period = net_.booked.margin ? net_.booked.margin->period : 0;
  for (const PaymentsOnDate payments : {PaymentsOnDate::count, PaymentsOnDate::gone}) {
    const std::size_t other = payments == PaymentsOnDate::count ? point - 1 : point + 1;
    if (shares_ == 0 || other > net_.terms.times.size()) continue;
    const auto [amount, covered_share] = net_.uncovered(now, payments);
    const double loss = abs(net_.booked.counterparty.expected_loss(now.time(), net_.time_of(other))) / 2;
    const Expr weight = amount > 0 && loss * net_.discount(now);
    const auto weigh = [&](double time, SetContext::Account account, Expr by) {
      if (account != SetContext::due || payments == PaymentsOnDate::count)
        now.post(net_.row_of(time, account) + layout.accounts, by);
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
