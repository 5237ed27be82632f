// A refit's move is one more part of a mean's noise, so it is carried into every sum and difference of means.
#include "engine/analyses/set_estimates.hpp"

namespace lockstep {
namespace {

constexpr double doubtful_noise = 0.1;  // of EE

LinearCombination expected_loss(const SetEstimates& estimates, const CreditCurve& credit, std::span<const double> times,
                                ExposureMean at_start, ExposureMean at_end) {
  LinearCombination loss;
  for (std::size_t step = 0; step < times.size(); ++step) {
    const double weight = credit.expected_loss(step == 0 ? 0 : times[step - 1], times[step]) / 2;
    loss.add(weight, estimates.mean(step, at_start));
    loss.add(weight, estimates.mean(step + 1, at_end));
  }
  return loss;
}

// The squares of these add up to a variance.
template <class WordOf>
std::vector<double> refit_noise(const BinnedSums& sums, const WordOf& word_of) {
  std::vector<double> noise(refits);
  for (u32 refit = 0; refit < refits; ++refit) noise[refit] = sums.value(word_of(refit)) / sqrt(double{refits});
  return noise;
}

double root_of_squares(std::span<const double> parts) {
  double squares = 0;
  for (const double part : parts) squares += part * part;
  return sqrt(squares);
}

}  // namespace

LinearCombination SetEstimates::cva(const CreditCurve& counterparty, std::span<const double> times) const {
  return expected_loss(*this, counterparty, times, ExposureMean::ee_after_payments, ExposureMean::ee_before_payments);
}

LinearCombination SetEstimates::dva(const CreditCurve& own, std::span<const double> times) const {
  return expected_loss(*this, own, times, ExposureMean::ene_after_payments, ExposureMean::ene_before_payments);
}

void read_profile(const NetExposure& net, const BinnedSums& sums, const RefitSums* refitted,
                  std::span<const double> levels, SetEstimates& estimates) {
  estimates.means.resize(net.terms.times.size() + 1);
  double all_ee = 0;
  double all_noise = 0;
  for (std::size_t point = 0; point < net.point_count(); ++point) {
    for (u32 mean = 0; mean < exposure_means; ++mean) {
      std::vector<double> noise;
      if (refitted != nullptr && net.booked.margin)
        noise = refit_noise(refitted->sums,
                            [&](u32 refit) { return refitted->statistics.word_of_mean(point, mean, refit); });
      estimates.means[point].at(mean) = sums.mean(SetStatistics::first_word(point, mean), noise);
      if (static_cast<ExposureMean>(mean) != ExposureMean::ee) continue;
      all_ee += sums.value(SetStatistics::first_word(point, mean));
      all_noise += root_of_squares(noise);
    }
    std::vector<Figure>& quantiles = estimates.quantiles.emplace_back();
    for (u32 band = 0; band < levels.size(); ++band) {
      Figure& quantile = quantiles.emplace_back(sums.quantile(point, levels[band]));
      if (refitted == nullptr || quantile.value == 0) continue;
      const auto& [statistics, moves] = *refitted;
      const double share = moves.value(statistics.word_of_count(point, band)) / net.set.unit;
      const double moved = root_of_squares(
          refit_noise(moves, std::bind_front(&RefitStatistics::word_of_band, &statistics, point, band)));
      if (share > 0) quantile.std_error = root_of_squares(std::array{quantile.std_error, moved / share});
    }
  }
  if (all_noise > doubtful_noise * max(all_ee, 1e-9 * net.set.unit)) {
    estimates.warnings.emplace_back(
        "much of what is left after collateral is the noise of its regressions, which overstates it; more "
        "training_paths would help");
  }
}

}  // namespace lockstep
