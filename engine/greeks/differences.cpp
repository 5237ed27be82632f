// Values the shifted markets in waves, and sums their terms.
#include "engine/greeks/differences.hpp"

#include "engine/greeks/bump_sizes.hpp"
#include "engine/run/waves.hpp"

namespace lockstep {
namespace {

// A derivative that exists comes out the same from a bump of half the size. Across a kink or a step it doubles.
bool is_stable(const Difference& whole, const Difference& half) {
  const Figure a = whole.sum.times(1);
  const Figure b = half.sum.times(1);
  return abs(a.value - b.value) <= 4 * (a.std_error + b.std_error) + 0.05 * abs(b.value) + 1e-12 * half.size;
}

}  // namespace

void Differences::add(double weight, const std::vector<Move>& moves, const Shift& shift) {
  const Wanted& wanted = wanted_.back();
  Variant& variant = variants_.try_emplace(moves, Variant{moves, shift}).first->second;
  if (variant.trades.empty() || variant.trades.back() != wanted.trade) variant.trades.push_back(wanted.trade);
  variant.terms.push_back({variant.trades.size() - 1, wanted_.size() - 1, wanted.differences.size() - 1, weight});
}

// The bumps of one asset share a wave if they can, since a GPU can share their walks.
void Differences::run(Runner& runner) {
  const auto asset_of = [](const Variant* variant) {
    return variant->moves.empty() ? std::string_view() : variant->moves.front().asset;
  };
  std::vector<Variant*> all;
  all.reserve(variants_.size());
  for (auto& [moves, variant] : variants_) all.push_back(&variant);
  std::ranges::stable_sort(all, {}, asset_of);
  Waves waves = {
      .ends = {},
      .book = [&](std::size_t i) { return greek_trades_.shifted(all[i]->trades, all[i]->shift, RunKey::Kind::bump); },
      .valuation = [&](std::size_t i, const Book& book) { return valuation_of(*all[i], book); },
      .take = [&](std::size_t i, const Valuation& valuation) { add_terms(*all[i], valuation); }};
  std::size_t trades = 0;
  std::size_t books = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    trades += all[i]->trades.size();
    ++books;
    const bool is_last = i + 1 == all.size();
    const std::size_t leeway = !is_last && asset_of(all[i]) == asset_of(all[i + 1]) ? 2 : 1;
    if (!is_last && trades < leeway * wave_trades && books < leeway * wave_books) continue;
    waves.ends.push_back(i + 1);
    trades = books = 0;
  }
  if (all.empty()) waves.ends.push_back(0);  // for any valuations that the runner holds
  run_waves(waves, runner);
  for (const Wanted& wanted : wanted_) add_to_row(wanted);
}

Valuation Differences::valuation_of(const Variant& variant, const Book& book) const {
  const std::vector<Move>& moves = variant.moves;
  Valuation valuation = greek_trades_.valuation(book, variant.trades, RunKey::Kind::bump, moves);
  for (std::size_t k = 0; !moves.empty() && moves[0].input == "time" && k < book.trades.size(); ++k)
    valuation.options[k].elapsed = moves[0].size * time_step(book.trades[k], book.market);
  return valuation;
}

void Differences::add_terms(const Variant& variant, const Valuation& valuation) {
  for (const auto [position, wanted, which, weight] : variant.terms) {
    const TradeValue& trade_value = valuation.values[position];
    const std::vector<Fault>& faults = valuation.book.trades[position].faults;
    Difference& difference = wanted_[wanted].differences[which];
    difference.sum.add(weight, trade_value);
    difference.size += abs(weight * trade_value.estimate.mean);
    if (!faults.empty() || !trade_value.fault.empty())
      wanted_[wanted].fault = faults.empty() ? trade_value.fault : faults[0].cause;
  }
}

void Differences::add_to_row(const Wanted& wanted) const {
  Row& row = greek_trades_.row_of(wanted.trade);
  const std::vector<Difference>& differences = wanted.differences;
  const Figure figure = differences[0].sum.times(greek_trades_.book().trades[wanted.trade].scale());
  InputPartials* const partials = wanted.greek == Greek::inputs ? greek_trades_.partials_of(wanted.trade) : nullptr;
  std::string cause;
  if (!wanted.fault.empty() || !is_finite(figure.value + figure.std_error)) {
    cause = "a bump fails: " + (wanted.fault.empty() ? "it overflows" : wanted.fault);
  } else if (differences.size() > 1 && !is_stable(differences[0], differences[1])) {
    cause = "it does not exist: the value has a kink or a step at this spot";
  } else if (partials != nullptr) {
    return void(partials->by_place.emplace_back(wanted.input, differences[0].sum));
  } else {
    return row.greeks.push_back({wanted.greek, wanted.input, figure.value, figure.std_error});
  }
  if (partials != nullptr) partials->is_whole = false;
  const bool is_one_of_several = !wanted.input.empty() && partials == nullptr;
  row.warnings.push_back(fmt::format("{}{}{} is left out, since {}", to_string(wanted.greek),
                                     is_one_of_several ? " by " : "", is_one_of_several ? wanted.input : "", cause));
}

}  // namespace lockstep
