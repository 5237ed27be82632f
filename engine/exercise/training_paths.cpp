// A call or a put records a hedge, and any other right runs its booked program to the end.
#include "engine/exercise/training_paths.hpp"

#include "engine/exercise/hedge.hpp"
#include "engine/plan/regression.hpp"
#include "engine/program/rewriting.hpp"

namespace lockstep {
namespace {

constexpr double lead_end = 1e-15;  // a step cannot end at 0

Payoff hedged_program(ExercisedTrade& own, double start) {
  PayoffBuilder payoff = own.builder();
  const Variable nothing = payoff.variable(0);
  const Hedge hedge(own.trade, start, own.view, nullptr, payoff);
  payoff.on(own.features->dates(), [&](Moment& now) {
    for (const Expr& feature : own.features->observe(now)) now.output(feature);
    now.output(hedge.rebalance(now));
  });
  payoff.settle(own.features->dates().back(), [&](Moment& end) { end.pay(end[nothing]); });
  return std::move(payoff).finish();
}

// The trade did not watch the way that brought a path to today.
void skip_lead(Event& continuous, Pool& pool) {
  Rewriting event(continuous, pool);
  continuous.columns.push_back({Column::Kind::time});
  const Expr time = event.recorder().input(Op::column, static_cast<u32>(continuous.columns.size() - 1));
  const Expr has_begun = time > time_tolerance;
  event.each_store(event.run(), [&](u32 state, Expr result) {
    event.recorder().store(state, select(has_begun, result, event.state(state)));
  });
  event.finish();
}

Expr settled_value(const Event& settlement, const Curve& rate, Moment& now) {
  const double time = settlement.times->front();
  return value_of(settlement, settlement.code->value, [&](Op op, u32 which) {
    return op == Op::state ? now[{which}] : now.each({settlement.columns[which].at(0, time, time, rate)});
  });
}

Payoff unstopped_program(ExercisedTrade& own) {
  const ExerciseRight& right = own.right;
  const double side = sign(right.party());
  const std::vector<double>& dates = own.features->dates();
  PayoffBuilder payoff = own.builder();
  payoff.on({dates.begin(), dates.end() - 1}, [&](Moment& now) {
    for (const Expr& feature : own.features->observe(now)) now.output(feature);
    now.output(-side * now[{right.paid}]);
    for (const Party party : {Party::holder, Party::issuer}) {
      if (const std::optional<u32>& bound = right.bound_of(party)) now[{*bound}] = closed_offer(party);
    }
  });
  // The settlement makes the last decision itself, so here no offer is open.
  payoff.on({dates.back()}, [&](Moment& now) {
    for (u32 i = 1; i < own.features->set().scaled(); ++i) now.output(0);
    now.output(-infinity());
    if (right.is_two_sided()) now.output(infinity());
    if (own.features->set().has_numeraire) now.output(1);
    now.output(-side * settled_value(own.booked.settlement, own.view.discounting(), now));
  });
  Payoff program = std::move(payoff).finish();
  program.outcome.reset();
  for (Event& event : program.events) {
    if (event.continuous) skip_lead(event, own.pool);
  }
  return program;
}

}  // namespace

// Not so long that a forward drifts far against its spread, a variance forgets where it was, or one step is too few.
double lead_time(const BookedTrade& trade, const MarketData& market) {
  double lead = trade.payoff.last_time() / 10;
  for (const u32 index : trade.payoff.assets) {
    const AssetData& asset = market.assets[index];
    const double carry = asset.forward_growth(-lead, 0);
    const double variance = asset.diffusion->variance(lead);
    if (4 * carry * carry > variance) lead *= variance / (4 * carry * carry);
    lead = min(lead, min(asset.diffusion->longest_lead(), 1 / max(asset.least_steps_per_year(), 1e-9)));
  }
  return lead;
}

BookedTrade with_lead(BookedTrade trade, Pool& pool) {
  trade.sampling.generator = Generator::philox;
  const auto from_today = [&](Series series) {
    std::vector<double> times = *series;
    times.insert(times.begin(), lead_end);
    return pool.keep(std::move(times));
  };
  ExerciseRight& right = *trade.payoff.right;
  right.dates = from_today(right.dates);
  if (right.vanilla) right.vanilla->payments = from_today(right.vanilla->payments);
  std::vector<double> states = *trade.payoff.states;
  if (right.least) states[*right.least] = right.value_today(-infinity());
  if (right.most) states[*right.most] = right.value_today(infinity());
  trade.payoff.states = pool.keep(std::move(states));
  return trade;
}

Plan plan_training_paths(ExercisedTrade& own, const MarketData& market, double start) {
  own.trade.payoff = own.right.vanilla ? hedged_program(own, start) : unstopped_program(own);
  const DrawSpec draws = {.first_stream = first_training_stream,
                          .samples = divide_up(own.trade.sampling.training_paths, tile_lanes) * tile_pairs,
                          .sample_paths = 2,
                          .lane_samples = 1};
  return {with_draws(paths_of(own.trade, market, start), draws), market, PlannedPayoff{&own.trade.payoff}};
}

}  // namespace lockstep
