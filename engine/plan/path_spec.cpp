// A trade's own paths.
#include "engine/plan/path_spec.hpp"

namespace lockstep {

PathSpec paths_of(const BookedTrade& trade, const MarketData& market, double elapsed) {
  const TimeGrid grid(trade, market);
  std::vector<double> times = grid.times();
  std::vector<double> edges = {0};
  edges.insert(edges.end(), times.begin(), times.end());
  for (std::size_t i = 0; elapsed != 0 && edges[i] < grid.first_knot(); ++i)
    edges[i] += elapsed * (1 - edges[i] / grid.first_knot());

  const Sampling& sampling = trade.sampling;
  return {.assets = trade.payoff.assets,
          .correlation = trade.correlation,
          .measure = trade.measure,
          .own_draws = trade.payoff.draws,
          .times = std::move(times),
          .edges = std::move(edges),
          .jump_timings = grid.jump_timings(),
          .suits_single = sampling.is_single,
          .suits_sobol = sampling.generator == Generator::sobol,
          .pairs_draws = trade.step_form == StepForm::paired,
          .draws = {.generator = sampling.generator,
                    .seed = sampling.seed,
                    .samples = sampling.samples,
                    .replicates = static_cast<u32>(sampling.replicates),
                    .sample_paths = static_cast<u32>(sampling.sample_paths),
                    .is_single = sampling.is_single,
                    .has_tolerance = sampling.tolerance != 0}};
}

PathSpec with_draws(PathSpec paths, DrawSpec draws) {
  draws.seed = paths.draws.seed;
  paths.draws = draws;
  return paths;
}

}  // namespace lockstep
