// Finds exercise rules and their upper bounds, or takes them from a checkpoint.
#include "engine/exercise/boundary.hpp"
#include "engine/exercise/upper_bound.hpp"
#include "engine/run/runner.hpp"

namespace lockstep {
namespace {

std::vector<ValuedTrade> lacking_rules(std::span<Valuation* const> valuations, bool only_lattices) {
  std::vector<ValuedTrade> trades;
  for (Valuation* valuation : valuations) {
    for (std::size_t i = 0; i < valuation->values.size(); ++i) {
      if (valuation->needs_rule(i) &&
          (!only_lattices || has_lattice(valuation->book.trades[i], valuation->book.market)))
        trades.push_back({valuation, i});
    }
  }
  return trades;
}

}  // namespace

Runner::Lattices::Lattices(std::span<Valuation* const> valuations, Runner& runner)
    : trades(lacking_rules(valuations, true)),
      solving(
          trades.size(),
          [this, &runner](std::size_t k, Progress& progress) {
            const ValuedTrade& own = trades[k];
            own.value().rule = std::make_shared<Rule>(
                find_boundary(own.trade(), own.market(), runner.stages(), runner.threads(), progress));
          },
          runner.threads(), runner.progress(), Priority::background) {}

void Runner::find_rules(std::span<Valuation* const> valuations) {
  Lattices lattices(valuations, *this);
  find_rules(valuations, lattices);
}

void Runner::find_rules(std::span<Valuation* const> valuations, Lattices& lattices) {
  for (const std::size_t k : finish(lattices.solving)) {
    TradeValue& trade_value = lattices.trades[k].value();
    trade_value.rule = nullptr;
    trade_value.fault = memory_fault;
  }
  const std::vector<ValuedTrade> trades = lacking_rules(valuations, false);
  for (const ValuedTrade& own : trades) {
    const Ledger* const ledger = checkpoint_.ledger(own.valuation->key);
    if (ledger != nullptr && ledger->rules.contains(key_of(own.trade())))
      own.value().rule = ledger->rules.at(key_of(own.trade()));
  }
  for (std::size_t k = 0; k < trades.size(); ++k) {
    if (!trades[k].value().rule) train_together(std::span(trades).subspan(k));
    train(trades[k]);
  }
}

// It may give some of the first their rules. Ranks need not agree on which.
void Runner::train_together(std::span<const ValuedTrade> trades) {
  std::vector<TradeInMarket> lacking;
  for (std::size_t k = 0; k < std::min<std::size_t>(trades.size(), threads().size()) && !trades[k].value().rule; ++k)
    lacking.push_back({&trades[k].trade(), &trades[k].market()});
  fits_here([&] {
    std::vector<Rule> rules = processors_.train_together(lacking, usage_);
    for (std::size_t k = 0; k < rules.size(); ++k) trades[k].value().rule = std::make_shared<Rule>(std::move(rules[k]));
  });
}

void Runner::train(const ValuedTrade& own) {
  std::shared_ptr<const Rule>& rule = own.value().rule;
  const auto find = [&] {
    if (!rule) rule = std::make_shared<Rule>(processors_.find_rule(own.trade(), own.market(), usage_));
  };
  if (!fits_in_memory(find)) {
    rule = nullptr;
    own.value().fault =
        fmt::format("{} in training its exercise rule; lower training_paths, or give it fewer dates", memory_fault);
    return;
  }
  if (Ledger* const ledger = checkpoint_.ledger(own.valuation->key)) ledger->rules[key_of(own.trade())] = rule;
  checkpoint_.save_if_due();
}

std::optional<Figure> Runner::find_gap(const BookedTrade& trade, const MarketData& market, const Rule& rule,
                                       Ledger* ledger) {
  std::vector<double> unkept;
  const auto run_nested = [&](const Work& work) { rounds_.run_extra(work); };
  const auto note = [&] {
    rounds_.meet();
    checkpoint_.save_if_due();
  };
  std::vector<double>& gaps = ledger != nullptr ? ledger->gaps[key_of(trade)] : unkept;
  try {
    return duality_gap(trade, market, rule, stages(),
                       {.run = run_nested,
                        .within_memory = std::bind_front(&Runner::within_memory, this),
                        .note = note,
                        .gaps = gaps,
                        .progress = progress_});
  } catch (const AgreedOutOfMemory&) {
    return std::nullopt;
  }
}

}  // namespace lockstep
