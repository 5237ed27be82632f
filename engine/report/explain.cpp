// Watches the same walker that prices, along one lane.
#include "engine/report/explain.hpp"

#include <algorithm>
#include <utility>

#include "engine/cpu/probes.hpp"
#include "engine/plan/layout.hpp"
#include "engine/report/rows.hpp"

namespace lockstep {
namespace {

std::size_t find_trade(const Book& book, const std::optional<std::string>& id) {
  if (!id && book.trades.size() > 1) throw JobError("id", "is required where the job has several instruments");
  std::vector<std::string_view> ids;
  for (const BookedTrade& trade : book.trades) {
    if (!id || trade.id == *id) return ids.size();
    ids.emplace_back(trade.id);
  }
  throw JobError("id", fmt::format("the job has no instrument {}{}", in_quotes(id.value_or("")),
                                   suggestion(id.value_or(""), ids)));
}

class Replay {
 public:
  Replay(const Book& book, std::size_t index, Explanation& out)
      : market_(book.market), index_(index), trade_(book.trades[index]), out_(out) {}

  void pay(double time, double amount) {
    if (amount == 0 || is_past(time)) return;
    out_.cash_flows.push_back({time, market_.clock.date(time), trade_.quantity * amount, market_.rate.discount(time)});
  }

  void walk(Batch batch, const Stages& stages) {
    calibrate(batch, stages);
    Walker walker(batch, stages, 1);
    const u64 address = out_.path / batch.twins;
    const u64 replicates = batch.chunking.replicates;
    const u64 own_lane = address / replicates / batch.lane_samples();  // within its replicate
    const u64 lane = (own_lane / tile_lanes * replicates + address % replicates) * tile_lanes + own_lane % tile_lanes;
    const auto round = static_cast<u32>(address / replicates % batch.lane_samples());
    walker.seek(lane - lane % walker.lanes());
    lane_ = static_cast<u32>(lane % walker.lanes() + out_.path % batch.twins * walker.lanes());
    for (u32 earlier = 0; earlier < round; ++earlier) walker.walk();
    std::vector<std::size_t> occurrences(batch.events.size());
    walker.walk([&](u32 step, const Batch::Event* placed) {
      if (placed == nullptr) return add_step(walker, batch.times[step]);
      const std::size_t which = placed - batch.events.data();
      const Event& event = trade_.payoff.events[which];
      add_payments(walker, event, event.first + occurrences[which]++, batch.times[step]);
    });
    walker.settle(0, round);
    const Event& settlement = trade_.payoff.settlement;
    add_payments(walker, settlement, 0, settlement.times->front());
    out_.value = trade_.quantity * walker.result(settlement.code->value, lane_) + 0.0;
    if (is_finite(out_.value)) {
      if (settlement.code->control == Instruction::none) return;
      const double plain = trade_.quantity * walker.result(settlement.code->plain_value, lane_) + 0.0;
      out_.control_adjustment = std::exchange(out_.value, plain) - plain;
      return;
    }
    const u32 fault = settlement.code->fault;
    out_.status = Status::error;
    out_.faults = {
        {trade_place(index_),
         "on this path, " + trade_.payoff.cause(fault != Instruction::none ? walker.result(fault, lane_) : 0),
         trade_.location}};
  }

 private:
  void add_step(Walker& walker, double time) {
    Explanation::Step& step = out_.steps.emplace_back();
    step.time = time;
    step.date = market_.clock.date(time);
    for (u32 k = 0; k < walker.batch().step_draws; ++k) step.draws.push_back(walker.draw(k, lane_));
    const auto spot = [&](u32 asset) { return market_.assets[trade_.payoff.assets[asset]].spot; };
    const auto growth = [&](u32 asset) { return exp(walker.asset(asset, log_return_row, lane_)); };
    for (u32 asset = 0; asset < walker.batch().asset_count(); ++asset)
      step.prices.push_back(spot(asset) * growth(asset));
    if (!trade_.level.parts.empty()) step.level = trade_.level.of(spot, growth).number();
  }

  void add_payments(const Walker& walker, const Event& event, std::size_t occurrence, double time) {
    for (const auto [amount, column] : event.code->payments) {
      pay(event.columns[column].payment_time(occurrence, time), walker.result(amount, lane_));
    }
  }

  const MarketData& market_;
  std::size_t index_;
  const BookedTrade& trade_;
  Explanation& out_;
  u32 lane_ = 0;
};

}  // namespace

Explanation explain_path(const Book& book, const std::optional<std::string>& id, u64 path, const Stages& stages) {
  const std::size_t index = find_trade(book, id);
  const BookedTrade& trade = book.trades[index];
  const Row row = start_row(trade, index);
  Explanation out = {row.id, path, row.status, row.faults, row.price, {}, {}, {}};
  if (row.status != Status::ok) return out;
  if (path >= trade.sampling.paths()) {
    throw JobError("path",
                   fmt::format("the instrument has paths 0 to {}, and this is {}", trade.sampling.paths() - 1, path));
  }
  for (const u32 asset : trade.payoff.assets) out.assets.push_back(book.market.assets[asset].name);
  Replay replay(book, index, out);
  for (const auto [time, amount] : trade.payoff.owed) replay.pay(time, amount);
  if (trade.payoff.outlook == Payoff::Outlook::simulated) replay.walk(lay_out({.members = {{index}}}, book), stages);
  std::stable_sort(out.cash_flows.begin(), out.cash_flows.end(),
                   [](const auto& a, const auto& b) { return a.time < b.time; });
  return out;
}

}  // namespace lockstep
