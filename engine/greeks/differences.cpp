// Values the shifted markets in waves, and sums their terms.
#include "engine/greeks/differences.hpp"

#include <deque>

#include "engine/greeks/bump_sizes.hpp"

namespace lockstep {
namespace {

// A derivative that exists comes out the same from a bump of half the size. Across a kink or a step it doubles.
bool is_stable(const Difference& whole, const Difference& half) {
  const Figure a = whole.sum.times(1);
  const Figure b = half.sum.times(1);
  return abs(a.value - b.value) <= 4 * (a.std_error + b.std_error) + 0.05 * abs(b.value) + 1e-12 * half.size;
}

}  // namespace

// The variants that run together, and the chores that book them.
struct Differences::BookedWave {
  BookedWave(std::span<Variant* const> given, const GreekTrades& greek_trades, Runner& runner)
      : variants(given),
        books(given.size()),
        booking(
            given.size(),
            [this, &greek_trades](std::size_t i, Progress&) {
              books[i] = greek_trades.shifted(variants[i]->trades, variants[i]->shift, RunKey::Kind::bump);
            },
            runner.threads(), runner.progress()) {}

  std::span<Variant* const> variants;
  std::vector<std::unique_ptr<Book>> books;
  Chores booking;
  std::vector<Valuation> valuations;
  std::unique_ptr<Runner::Schedule> schedule;
};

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
  std::vector<std::vector<Variant*>> waves(1);
  std::size_t trades = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    trades += waves.back().emplace_back(all[i])->trades.size();
    const bool is_last = i + 1 == all.size();
    const std::size_t leeway = !is_last && asset_of(all[i]) == asset_of(all[i + 1]) ? 2 : 1;
    if (!is_last && trades < leeway * wave_trades && waves.back().size() < leeway * wave_books) continue;
    waves.emplace_back();
    trades = 0;
  }
  run_waves(waves, runner);
  for (const Wanted& wanted : wanted_) add_to_row(wanted);
}

// While a GPU runs one wave, the threads plan the next and book the one after that.
void Differences::run_waves(std::span<const std::vector<Variant*>> waves, Runner& runner) {
  std::deque<BookedWave> line;
  while (!waves.empty() || !line.empty()) {
    for (; line.size() < 3 && !waves.empty(); waves = waves.subspan(1))
      line.emplace_back(waves.front(), greek_trades_, runner);
    if (!line[0].schedule) schedule(line[0], false, runner);
    if (line.size() > 1 && runner.has_started(line[1].booking)) schedule(line[1], true, runner);
    std::vector<Chores*> bookings;
    bookings.reserve(line.size());
    for (BookedWave& later : line) bookings.push_back(later.schedule ? nullptr : &later.booking);
    runner.run(std::move(line[0].schedule), bookings, line.size() > 1 ? line[1].schedule.get() : nullptr);
    add_terms(line[0]);
    // Freeing them on one thread would take a fifth of a small trade's Greeks.
    std::vector<std::unique_ptr<Book>> books = std::move(line[0].books);
    line.pop_front();
    runner.threads().for_each(
        books.size(), [&](std::size_t i) { books[i].reset(); }, runner.progress());
  }
}

void Differences::schedule(BookedWave& booked, bool is_ahead, Runner& runner) {
  auto& [wave, books, booking, valuations, schedule] = booked;
  runner.finish_within_memory(booking);
  valuations.reserve(wave.size());
  for (std::size_t i = 0; i < wave.size(); ++i) {
    const std::vector<Move>& moves = wave[i]->moves;
    Valuation& valuation =
        valuations.emplace_back(greek_trades_.valuation(*books[i], wave[i]->trades, RunKey::Kind::bump, moves));
    for (std::size_t k = 0; !moves.empty() && moves[0].input == "time" && k < books[i]->trades.size(); ++k)
      valuation.options[k].elapsed = moves[0].size * time_step(books[i]->trades[k], books[i]->market);
  }
  schedule = runner.schedule(valuations, is_ahead);
}

void Differences::add_terms(const BookedWave& booked) {
  const auto& [wave, books, booking, valuations, schedule] = booked;
  for (std::size_t i = 0; i < wave.size(); ++i) {
    for (const auto [position, wanted, which, weight] : wave[i]->terms) {
      const TradeValue& trade_value = valuations[i].values[position];
      const std::vector<Fault>& faults = books[i]->trades[position].faults;
      Difference& difference = wanted_[wanted].differences[which];
      difference.sum.add(weight, trade_value);
      difference.size += abs(weight * trade_value.estimate.mean);
      if (!faults.empty() || !trade_value.fault.empty())
        wanted_[wanted].fault = faults.empty() ? trade_value.fault : faults[0].cause;
    }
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
