// Gathers what each trade reads, and refuses a set that would be too large.
#include "engine/book/joint_paths.hpp"

#include <set>

#include "engine/trade/market_cache.hpp"
#include "engine/trade/time_grid.hpp"
#include "models/common/merge_times.hpp"

namespace lockstep {
namespace {

// Of a trade's program on one date, roughly.
constexpr std::size_t formula_bytes = 512;
constexpr std::size_t regression_bytes = 8192;
constexpr std::size_t caplet_bytes = 128;
constexpr std::size_t event_bytes = 256;

// Trades watch a path between its steps apart from each other. Short steps keep what they see close to one path.
constexpr double watched_steps_per_year = 52;
constexpr double fewest_watched_steps = 16;

bool is_simulated(const BookedTrade& trade) { return trade.payoff.status == Payoff::Status::simulated; }

double last_payment(const BookedTrade& trade) {
  double last = is_simulated(trade) ? trade.payoff.last_payment() : 0;
  for (const TimedValue owed : trade.payoff.owed) last = max(last, owed.time);
  for (const Flow& flow : trade.replication->flows) last = max(last, flow.time);
  return last;
}

// The assets that it reads, then any drivers, and then the random rates, as a trade has them.
void add_assets(std::span<const BookedTrade* const> trades, const MarketData& market, const Place& place,
                BookedTrade& joint) {
  std::vector<u32>& assets = joint.payoff.assets;
  std::vector<u32> currencies;
  for (const BookedTrade* trade : trades) {
    if (trade->payoff.status == Payoff::Status::expired) continue;
    currencies.push_back(trade->measure.currency);
    for (const Flow& flow : trade->replication->flows) currencies.push_back(flow.currency);
    for (const u32 asset : is_simulated(*trade) ? std::span(trade->payoff.assets) : std::span<const u32>()) {
      const AssetData& data = market.assets[asset];
      data.is_rate() ? currencies.push_back(data.currency) : assets.push_back(asset);
    }
    sort_distinct(currencies);
    sort_distinct(assets);
  }
  for (const u32 currency : currencies) {
    for (const FxLeg leg : market.currencies->route(currency, joint.measure.currency).value_or(std::vector<FxLeg>()))
      assets.push_back(leg.pair);
  }
  sort_distinct(assets);
  joint.measure.observed = static_cast<u32>(assets.size());
  complete_measure(currencies, market, place, assets, joint.measure);
}

// Each trade's times are added as they come, and put in order at the end.
class ReadingList {
 public:
  ReadingList(JointPaths& paths, const MarketData& market) : paths_(paths), market_(market) {}

  void add_valuations() {
    for (const u32 asset : paths_.trade.payoff.assets) add_asset(asset, later_valuations());
  }

  void add_flows(const Replication& replication) {
    for (const Flow& flow : replication.flows) {
      if (paths_.is_seen_running(flow) && market_.currency(flow.currency).has_random_rate)
        add_asset(market_.short_rate(flow.currency), {&flow.start, 1});
    }
  }

  void add_payoff(const BookedTrade& trade) {
    const Payoff& payoff = trade.payoff;
    const double end = payoff.last_time();
    for (const Event& event : payoff.events) add_event(event, payoff);
    for (const u32 asset : payoff.assets) {
      add_asset(asset, {&end, 1});
      if (payoff.right) add_asset(asset, *payoff.right->dates);
    }
    // These weigh a foreign trade's paths.
    for (const u32 asset : paths_.trade.payoff.assets) {
      const bool is_of_a_currency = market_.assets[asset].is_rate() || market_.assets[asset].base;
      if (is_of_a_currency && trade.measure.currency != paths_.trade.measure.currency)
        add({Reading::Kind::price, {asset}}, {&end, 1});
    }
    if (payoff.survivals.empty()) return;
    const Reading touch = {Reading::Kind::draw, payoff.assets, Reading::touch};
    add(touch, later_valuations());
    add(touch, {&end, 1});
  }

  // Returns all their times.
  std::vector<double> finish() {
    std::vector<double> knots = std::move(knots_);
    for (auto& [reading, times] : paths_.readings) {
      tidy(times.listed);
      knots.insert(knots.end(), times.listed.begin(), times.listed.end());
    }
    tidy(knots);
    return knots;
  }

 private:
  std::span<const double> later_valuations() const { return std::span(paths_.valuations).subspan(1); }

  static void tidy(std::vector<double>& times) {
    std::ranges::sort(times);
    merge(times, {});
  }

  static void append(std::vector<double>& all, std::span<const double> times) {
    if (all.size() + times.size() > all.capacity()) {
      tidy(all);
      all.reserve(2 * (all.size() + times.size()));
    }
    all.insert(all.end(), times.begin(), times.end());
  }

  void add(const Reading& reading, std::span<const double> times) { append(paths_.readings[reading].listed, times); }

  void add_asset(u32 asset, std::span<const double> times) {
    add({Reading::Kind::price, {asset}}, times);
    if (market_.assets[asset].process.dimensions.states > 0) add({Reading::Kind::states, {asset}}, times);
  }

  void add_event(const Event& event, const Payoff& payoff) {
    const std::span<const double> times = std::span(*event.times).subspan(event.first);
    append(knots_, times);
    std::set<Reading> read;
    for (const auto& [op, operands, stores] : event.code->instructions) {
      if (!is_random_input(op)) continue;
      read.insert(op == Op::draw ? Reading{Reading::Kind::draw, payoff.assets, operands[0]}
                                 : Reading{Reading::kind_of(op), {payoff.assets[ModelState::of(operands[0]).asset]}});
    }
    for (const Reading& reading : read) {
      add(reading, times);
      double& until = paths_.readings[reading].every_step_until;
      if (event.continuous) until = max(until, payoff.last_time());
    }
  }

  JointPaths& paths_;
  const MarketData& market_;
  std::vector<double> knots_;  // of events, which may read nothing
};

// Up to the second latest of the times at which those that watch continuously end.
std::vector<double> watched_knots(std::vector<double> ends) {
  if (ends.size() < 2) return {};
  std::ranges::sort(ends, std::greater());
  const double steps = max(std::ceil(watched_steps_per_year * ends[1]), fewest_watched_steps);
  std::vector<double> knots;
  for (int i = 1; i < steps; ++i) knots.push_back(ends[1] * i / steps);
  return knots;
}

void check_programs(std::span<const BookedTrade* const> trades, const JointPaths& paths, const MarketData& market,
                    const Place& place) {
  const std::vector<double> steps = TimeGrid(paths.trade, market).times();
  std::size_t numbers = 0;
  for (const auto& [reading, times] : paths.readings) {
    const std::size_t each =
        reading.kind == Reading::Kind::draw ? 1 : inputs_of(reading.kind, market.assets[reading.assets[0]]).size();
    numbers += each * paths.steps_of(times, steps).size();
  }
  if (numbers > limits::recorded_numbers) {
    place.fail("its trades read {} numbers of each path, and the limit is {}; use fewer times or steps_per_year",
               numbers, limits::recorded_numbers);
  }
  std::size_t bytes = 0;
  for (const BookedTrade* trade : trades) {
    bytes += formula_bytes * count_until(paths.valuations, last_payment(*trade));
    if (!is_simulated(*trade)) continue;
    const double end = trade->payoff.last_time();
    if (is_regressed(*trade, market)) bytes += regression_bytes * count_until(paths.valuations, end);
    for (const Caplet& caplet : trade->replication->caplets)
      bytes += caplet_bytes * count_until(paths.valuations, caplet.start);
    for (const Event& event : trade->payoff.events)
      bytes += event_bytes * (event.continuous ? count_until(steps, end) : event.times->size() - event.first);
  }
  if (bytes > limits::netted_program_bytes) {
    place.fail("its trades would take about {} MiB on these dates, and the limit is {} MiB; use fewer times",
               bytes / limits::mebibyte, limits::netted_program_bytes / limits::mebibyte);
  }
}

std::vector<const BookedTrade*> sound_trades_of(const BookedSet& set, const Book& book) {
  std::vector<const BookedTrade*> trades;
  for (const std::size_t position : set.trades) {
    if (!book.trades[position].faults.empty()) return {};
    trades.push_back(&book.trades[position]);
  }
  return trades;
}

}  // namespace

// A rate's variance is the same on every path.
std::vector<std::pair<Op, u32>> inputs_of(Reading::Kind kind, const AssetData& asset) {
  if (kind == Reading::Kind::bridge)
    return {{Op::bridge_start, 0}, {Op::bridge_end, 0}, {Op::bridge_variance, 0}, {Op::bridge_skew, 0}};
  std::vector<std::pair<Op, u32>> inputs;
  if (kind == Reading::Kind::price) inputs.emplace_back(Op::log_return, 0);
  if (kind == Reading::Kind::price && !asset.is_rate()) inputs.emplace_back(Op::growth, 0);
  for (u32 k = 0; kind == Reading::Kind::states && k < (asset.is_rate() ? 1 : asset.process.dimensions.states); ++k)
    inputs.emplace_back(Op::model_state, k);
  return inputs;
}

bool has_terminal_formula(const BookedTrade& trade, const MarketData& market) {
  const std::optional<TerminalClaim>& claim = trade.replication->claim;
  if (!claim || trade.level.kind != Level::Kind::single) return false;
  return std::ranges::all_of(trade.payoff.assets, [&](u32 index) {
    const AssetData& asset = market.assets[index];
    if (asset.pays_cash_by(claim->expiry)) return false;
    const bool has_known_forward =
        !trade.measure.is_linked && trade.level.is_plain() && !asset.has_random_quanto_drift();
    return asset.is_rate() || (asset.is_lognormal() && !asset.jumps) || (claim->is_linear && has_known_forward);
  });
}

bool has_cap_formula(const BookedTrade& trade, const MarketData& market) {
  return !trade.replication->caplets.empty() && market.currency(trade.measure.currency).has_random_rate;
}

bool is_regressed(const BookedTrade& trade, const MarketData& market) {
  return is_simulated(trade) && !has_terminal_formula(trade, market) && !has_cap_formula(trade, market);
}

JointPaths::JointPaths(std::span<const BookedTrade* const> trades, const BookedSet& set, const ExposureTerms& terms,
                       Book& book, const Place& place) {
  const MarketData& market = book.market;
  for (const BookedTrade* own : trades) life = max(life, last_payment(*own));
  const double period = set.margin ? set.margin->period : 0;
  std::vector<double> times;
  std::vector<double> calls;
  for (const double time : terms.times) {
    if (is_before(life, time - period)) break;
    times.push_back(time);
    calls.push_back(max(time - period, 0.0));
  }
  merge(valuations, times);
  merge(valuations, calls);

  trade.sampling = terms.sampling;
  trade.measure.currency = terms.currency;
  add_assets(trades, market, place, trade);
  if (trade.payoff.assets.size() > limits::trade_assets || trades.size() > limits::netted_trades) {
    place.fail("a netting set may have at most {} trades and {} assets, and it has {} and {}", limits::netted_trades,
               limits::trade_assets, trades.size(), trade.payoff.assets.size());
  }
  if (!place.faults().empty()) return;

  ReadingList list(*this, market);
  if (valuations.size() > 1) list.add_valuations();
  std::vector<double> watched_until;
  for (const BookedTrade* own : trades) {
    list.add_flows(*own->replication);
    if (!is_simulated(*own)) continue;
    list.add_payoff(*own);
    if (std::ranges::any_of(own->payoff.events, &Event::continuous)) watched_until.push_back(own->payoff.last_time());
    trade.payoff.needs_steps = trade.payoff.needs_steps || own->payoff.needs_steps;
  }
  std::vector<double> knots = list.finish();
  if (knots.empty()) return;
  merge(knots, watched_knots(watched_until));
  trade.payoff.status = Payoff::Status::simulated;
  trade.payoff.events.push_back(
      {.columns = {}, .times = book.pool.keep(std::move(knots)), .continuous = !watched_until.empty()});
  for (const auto& entry : readings) trade.payoff.draws += entry.first.kind == Reading::Kind::draw ? 1 : 0;
  MarketCache cache(book.market, book.pool);
  cache.correlate(trade, place);
  for (const u32 asset : trade.market_assets()) {
    if (place.faults().empty()) cache.extend(asset, trade, place);
  }
  if (!place.faults().empty() || awaits_fit(trade, market)) return;
  check_path_size(trade.payoff, TimeGrid(trade, market), market, place);
  if (place.faults().empty()) check_programs(trades, *this, market, place);
}

bool JointPaths::is_seen_running(const Flow& flow) const {
  const auto next = std::ranges::partition_point(valuations, [&](double time) { return !is_before(flow.start, time); });
  return flow.growth != Flow::Growth::none && is_future(flow.start) && next != valuations.end() &&
         !is_before(flow.time, *next);
}

std::vector<double> JointPaths::steps_of(const Times& times, std::span<const double> steps) const {
  std::vector<double> all(steps.begin(), std::ranges::upper_bound(steps, times.every_step_until + time_tolerance));
  merge(all, times.listed);
  return all;
}

std::vector<Fault> check_joint_paths(const BookedSet& set, const ExposureTerms& terms, Book& book) {
  Faults faults;
  const JointPaths checked(sound_trades_of(set, book), set, terms, book, Place(faults, ""));
  return set.faults_from(faults);
}

std::vector<u32> joint_market_assets(const BookedSet& set, const Book& book) {
  Faults reported_already(0);
  BookedTrade joint;
  joint.measure.currency = book.exposure->currency;
  add_assets(sound_trades_of(set, book), book.market, Place(reported_already, ""), joint);
  return joint.market_assets();
}

}  // namespace lockstep
