// Books the trades plainly, and surveys them.
#include "engine/risk/subject.hpp"

namespace lockstep {

void fix_paths(Sampling& sampling, const Valued& valued) {
  if (!valued.is_simulated) return;
  sampling.samples = valued.estimate.samples;
  sampling.tolerance = 0;
}

Subjects::Subjects(const Valuation& priced, std::span<const std::size_t> trades, std::vector<Row*> rows, Runner& runner)
    : name_(fmt::format("{} from {} ", priced.name, trades.front())), rows_(std::move(rows)), surveys_(trades.size()) {
  book_ = rebook(priced.book, trades, {}, [&](std::size_t trade, Sampling& sampling) {
    fix_paths(sampling, priced.values[trade]);
    sampling.control_variate = sampling.upper_bound = false;
    sampling.is_single = false;  // a small bump would be lost in a float's rounding
  });
  for (const std::size_t trade : trades) rules_.push_back(priced.values[trade].rule);
  const auto look_at = [&](std::size_t i) {
    surveys_[i] =
        survey(book_->trades[i], book_->market, book_->wants(Greek::inputs), runner.stages(), runner.progress());
  };
  runner.threads().for_each(trades.size(), look_at, runner.progress());
}

std::unique_ptr<Book> Subjects::shifted(std::span<const std::size_t> trades, const Shift& shift) const {
  std::unique_ptr<Book> book = rebook(*book_, trades, shift);
  for (std::size_t i = 0; i < trades.size(); ++i) {
    book->trades[i].rule_market = &book_->market;
    Payoff& payoff = book->trades[i].payoff;
    if (payoff.outlook != Payoff::Outlook::simulated || !book->trades[i].faults.empty()) continue;
    payoff = (payoff.is_scripted ? forked : blended)(payoff, surveys_[trades[i]].sites, book->pool);
  }
  return book;
}

Valuation Subjects::valuation(const Book& book, std::span<const std::size_t> trades, const std::string& name,
                              bool is_binned) const {
  Valuation valuation(book, name_ + name, is_binned);
  for (std::size_t i = 0; i < trades.size(); ++i) valuation.values[i].rule = rules_[trades[i]];
  return valuation;
}

}  // namespace lockstep
