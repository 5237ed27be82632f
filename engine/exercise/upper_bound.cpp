// Walks the outer paths here, and hands out the inner ones as ordinary work.
//
// On an outer path, with Z the gain from exercise and Q the value of holding on and then following the rule, the
// martingale is Z where the rule exercises and Q where it holds, plus Z - Q summed over its earlier exercises. The gap
// is the mean of the most by which Z exceeds that. Dates on which exercise is surely wrong are left out (Broadie and
// Cao 2008). An issuer's bound is the same with all signs changed.
#include "engine/exercise/upper_bound.hpp"

#include "engine/cpu/trace.hpp"
#include "engine/plan/plan.hpp"

namespace lockstep {
namespace {

constexpr u32 outer_pairs = 1024;
constexpr std::size_t most_restarts = 4096;  // in one piece of work, which bounds its tallies

// Pairs in each of a restart's 256 lanes. Fewer do where the European value takes out nearly all the noise.
bool has_exact_european(const ExercisedTrade& own) {
  return own.vanilla != nullptr && own.vanilla->has_exact_european();
}
u32 inner_lane_pairs(const ExercisedTrade& own) { return has_exact_european(own) ? 2 : 16; }

// A date on an outer path. The amounts are net of the European value where that is exact.
struct Visit {
  u32 path;
  double gain;
  bool exercises;
  bool is_last;
  double holding = 0;
};

class NestedSimulation {
 public:
  NestedSimulation(const BookedTrade& trade, const MarketData& market, const Rule& rule, const Stages& stages)
      : market_(market),
        stages_(stages),
        exercises_today_(rule.exercises_today),
        side_(sign(trade.payoff.right->party())),
        outer_(trade, market, rule, RuledTrade::Purpose::outer),
        inner_(trade, market, rule, RuledTrade::Purpose::nested),
        outer_plan_(
            with_draws(
                paths_of(outer_.trade, market),
                {.first_stream = first_outer_stream, .samples = outer_pairs, .sample_paths = 2, .lane_samples = 1}),
            market, {&outer_.trade.payoff}) {}

  // Of each of the first paths of 32 pairs from `first` on, and then of each of the second.
  std::vector<double> gaps(u32 first, const UpperBoundHost& host) {
    std::vector<double> restarts;
    std::vector<Visit> visits;
    host.within_memory([&] { visits = walk_outer(first, restarts, host.progress); });
    value_holding(visits, restarts, first_nested_stream + (u64{first} << 40), host);
    std::vector<double> gaps(2 * chunk_lanes, -infinity());
    std::vector<double> earlier(gaps.size());
    for (const Visit& visit : visits) {
      const double martingale = (visit.exercises || visit.is_last ? visit.gain : visit.holding) + earlier[visit.path];
      gaps[visit.path] = max(gaps[visit.path], visit.gain - martingale);
      if (visit.exercises) earlier[visit.path] += visit.gain - visit.holding;
    }
    return gaps;
  }

 private:
  // In order of time. Each but those at the last time has a restart.
  std::vector<Visit> walk_outer(u32 first, std::vector<double>& restarts, Progress& progress) {
    std::vector<Visit> visits;
    const Batch& batch = outer_plan_.batch();
    const std::vector<double>& inner_states = *inner_.trade.payoff.states;

    for (u32 path = 0; path < 2 * chunk_lanes && outer_.decides_today(); ++path) {
      const double european = has_exact_european(outer_) ? outer_.vanilla->european_today() : 0;
      visits.push_back({path, outer_.best_offer_today() - european, exercises_today_, false});
      restarts.push_back(0);
      std::ranges::copy(batch.starts(), std::back_inserter(restarts));
      std::ranges::copy(inner_states, std::back_inserter(restarts));
    }

    // A call or a put has no past, so its inner paths start with the states that it has today.
    TraceRequest request = {.has_assets = true, .settlement = {outer_.trade.payoff.settlement.code->value}};
    for (u32 state = 0; state < batch.states && !outer_.right.vanilla; ++state) request.payoff_states.push_back(state);
    for (const Batch::PlacedEvent& event : batch.events) request.events.push_back(event.code->outputs);
    const Trace paths = trace(batch, {2 * u64{first}, 2 * chunk_lanes}, request, stages_, progress);

    std::vector<Visit> ends;
    for (u32 path = 0; path < 2 * chunk_lanes; ++path) {
      const double held = outer_.right.vanilla ? 0 : side_ * paths.settlement.at(0, 0)[by_halves(path, chunk_lanes)];
      ends.push_back({.path = path, .gain = held, .exercises = false, .is_last = true});
    }
    for (std::size_t date = 0; date < outer_.right.dates->size(); ++date) {
      const Trace::Occurrences& dates =
          paths.events[std::ranges::find_if_not(request.events, &std::vector<u32>::empty) - request.events.begin()];
      const u32 step = dates.steps[date];
      for (u32 path = 0; path < 2 * chunk_lanes; ++path) {
        const u64 traced = by_halves(path, chunk_lanes);
        const auto output = [&](RuledTrade::Output which) { return dates.results.at(date, which)[traced]; };
        const double offer = side_ * output(RuledTrade::offer);
        const bool exercises = output(RuledTrade::wants) != 0;
        if (step + 1 == batch.steps()) {
          ends[path].gain = max(offer, ends[path].gain) - output(RuledTrade::exact_european);
        } else if (exercises || output(RuledTrade::is_open) != 0) {
          visits.push_back({path, offer - output(RuledTrade::exact_european), exercises, false});
          restarts.push_back(step + 1);
          for (u32 state = 0; state < batch.layout.total.state; ++state)
            restarts.push_back(paths.assets.at(step, state)[traced]);
          for (u32 state = 0; state < inner_states.size(); ++state)
            restarts.push_back(outer_.right.vanilla ? inner_states[state]
                                                    : paths.payoff_states.at(step, state)[traced]);
        }
      }
    }
    visits.insert(visits.end(), ends.begin(), ends.end());
    return visits;
  }

  void value_holding(std::span<Visit> visits, std::span<const double> restarts, u64 first_stream,
                     const UpperBoundHost& host) {
    const u64 size =
        restart_size(outer_plan_.batch().layout.total.state + static_cast<u32>(inner_.trade.payoff.states->size()));
    const u32 lane_pairs = inner_lane_pairs(inner_);
    while (!restarts.empty()) {
      const auto count = static_cast<u32>(std::min<u64>(restarts.size() / size, most_restarts));
      const DrawSpec draws = {.first_stream = first_stream,
                              .samples = u64{tile_lanes} * lane_pairs,
                              .replicates = count,
                              .sample_paths = 2,
                              .lane_samples = lane_pairs};
      std::optional<Plan> plan;
      std::vector<Tally> tallies;
      host.within_memory([&] {
        PathSpec paths = with_draws(paths_of(inner_.trade, market_), draws);
        paths.restarts.assign(restarts.begin(), restarts.begin() + count * size);
        plan.emplace(paths, market_, PlannedPayoff{&inner_.trade.payoff});
        tallies.resize(count);
      });
      host.run(
          {.batch = &plan->batch(), .first_tile = 0, .tiles = count, .tallies = tallies.data(), .counters = nullptr});
      for (u32 i = 0; i < count; ++i)
        visits[i].holding = side_ * rounded(tallies[i].deviations) / static_cast<double>(draws.samples);
      first_stream += u64{count} * tile_lanes;
      visits = visits.subspan(count);
      restarts = restarts.subspan(count * size);
    }
  }

  const MarketData& market_;
  const Stages& stages_;
  bool exercises_today_;
  double side_;
  RuledTrade outer_, inner_;
  Plan outer_plan_;
};

}  // namespace

Figure duality_gap(const BookedTrade& trade, const MarketData& market, const Rule& rule, const Stages& stages,
                   const UpperBoundHost& host) {
  std::optional<NestedSimulation> nested;
  host.within_memory([&] { nested.emplace(trade, market, rule, stages); });
  while (host.gaps.size() < outer_pairs) {
    const std::vector<double> gaps = nested->gaps(static_cast<u32>(host.gaps.size()), host);
    for (u32 lane = 0; lane < chunk_lanes; ++lane) host.gaps.push_back(pair_mean(gaps[lane], gaps[chunk_lanes + lane]));
    host.note();
  }
  Sums<double> sums;
  for (const double gap : host.gaps) sums.add(gap);
  const double mean = sums.deviations / outer_pairs;
  return {mean, sqrt(max(sums.squares / outer_pairs - mean * mean, 0.0) / (outer_pairs - 1))};
}

}  // namespace lockstep
