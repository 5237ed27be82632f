// A local vol should meet each quote, and is judged by its worst miss. A model of a few parameters cannot, and is
// judged by their root mean square. Only what lies outside a spread counts.
#include "engine/market/misfits.hpp"

#include <algorithm>

#include "models/common/black.hpp"
#include "models/common/butterflies.hpp"

namespace lockstep {
namespace {

constexpr double deviations_judged = 2.5;  // from the forward
constexpr double least_judged_weight = 0.01;

// In vol. An expiry cannot be fitted if most of its quotes are missed by more than `fatal_miss`, and by that share.
constexpr double poor_local_miss = 1e-3;
constexpr double poor_mean_miss = 2e-3;
constexpr double fatal_miss = 0.01;
constexpr double fatal_share = 0.05;

struct Miss {
  std::size_t quote;  // among all
  const QuotePoint* point;
  double size;
};

// By expiry.
std::vector<std::vector<Miss>> misses_of(const AssetFit& fit, const QuoteSheet& sheet) {
  std::vector<std::vector<Miss>> misses(sheet.smiles.size());
  std::size_t index = 0;
  for (std::size_t i = 0; i < misses.size(); ++i) {
    for (std::size_t j = 0; j < sheet.smiles[i].points.size(); ++j, ++index) {
      const QuotePoint& point = sheet.smiles[i].points[j];
      const VolQuote& quote = fit.quotes.smiles[i].quotes[j];
      if (quote.weight > least_judged_weight &&
          abs(quote.moneyness) < deviations_judged * quote.vol * sqrt(sheet.smiles[i].time))
        misses[i].push_back({index, &point, point.miss(fit.model_vols()[index], quote.vol - point.vol)});
    }
  }
  return misses;
}

bool are_mostly_gross(std::span<const Miss> misses) {
  const auto is_gross = [](const Miss& miss) { return miss.size > max(fatal_miss, fatal_share * miss.point->vol); };
  return 2 * std::ranges::count_if(misses, is_gross) > std::ssize(misses);
}

// Less three standard errors. `vol` is the local vol's own for that quote.
double particle_miss(const ParticleDistribution& found, double forward, double expiry, double moneyness, double vol) {
  const double strike = exp(moneyness);
  if (strike * forward <= found.prices.front() || strike * forward >= found.prices.back()) return 0;
  double value = (out_of_the_money(moneyness) < 0 ? found.tails.first : found.tails.second) / forward;
  double square = 0;
  for (std::size_t i = 0; i < found.prices.size(); ++i) {
    const double payoff = max(out_of_the_money(moneyness) * (found.prices[i] / forward - strike), 0.0);
    value += found.chances[i] * payoff;
    square += found.chances[i] * payoff * payoff;
  }
  // The hats take the payoff to be straight between the two prices around its strike.
  const std::size_t above = std::ranges::upper_bound(found.prices, strike * forward) - found.prices.begin();
  const double gap = (found.prices[above] - found.prices[above - 1]) / forward;
  const double share = (found.prices[above] / forward - strike) / gap;
  value -= (found.chances[above - 1] + found.chances[above]) * gap * share * (1 - share) / 4;
  const double wanted = time_value(moneyness, vol * vol * expiry);
  const double noise = 3 * sqrt(max(square, wanted * vol * sqrt(expiry) / 2) / found.particles);
  const double nearest = std::clamp(wanted, value - noise, value + noise);
  return abs(implied_vol({moneyness, vol, 0, 0}, expiry, nearest).vol - vol);
}

std::string where(const QuotedSmile& smile, const Miss& miss) {
  return fmt::format("at expiry {} and strike {:.6g}", shown_time(smile.expiry), miss.point->strike);
}

std::vector<Misfit> parameter_misfits(const AssetFit& fit, const QuoteSheet& sheet, const std::string& asset) {
  const std::vector<std::vector<Miss>> misses = misses_of(fit, sheet);
  double squares = 0;
  double count = 0;
  double largest = 0;
  std::string place;
  for (std::size_t i = 0; i < misses.size(); ++i) {
    for (const Miss& miss : misses[i]) {
      squares += miss.size * miss.size;
      count += 1;
      if (miss.size > largest) place = where(sheet.smiles[i], miss);
      largest = max(miss.size, largest);
    }
  }
  const double mean = sqrt(squares / max(count, 1.0));
  if (mean <= poor_mean_miss) return {};
  return {{0, mean,
           fmt::format("the model of {} misses its quotes near the money by {} in root mean square, and by {} {}",
                       asset, in_vol_points(mean), in_vol_points(largest), place),
           false}};
}

void add_butterflies(const QuotedSmile& smile, const SmileQuotes& quotes, std::span<Arbitrage> found) {
  std::vector<Smile::Knot> asks;
  std::vector<std::size_t> positions;
  for (std::size_t j = 0; j < found.size(); ++j) {
    const QuotePoint& point = smile.points[j];
    if (quotes.quotes[j].weight == 0) continue;
    const double ask = quotes.quotes[j].vol + (point.spread ? point.spread->second - point.vol : 0);
    asks.push_back({quotes.quotes[j].moneyness, ask * ask * smile.time});
    positions.push_back(j);
  }
  const std::vector<double> ceilings = highest_variances(asks);
  for (std::size_t k = 0; k < asks.size(); ++k) {
    const std::size_t j = positions[k];
    const double ceiling = sqrt(ceilings[k] / smile.time);
    if (ceiling < quotes.quotes[j].vol)
      found[j] = {smile.points[j].miss(ceiling, quotes.quotes[j].vol - smile.points[j].vol), "butterfly"};
  }
}

}  // namespace

std::string in_vol_points(double vol) { return fmt::format("{:.{}f} vol points", 100 * vol, vol < 1e-3 ? 3 : 2); }

std::vector<Arbitrage> find_arbitrage(const QuoteSheet& sheet, const VolQuotes& quotes,
                                      std::span<const double> least_vols) {
  std::vector<Arbitrage> found(quotes.size());
  std::size_t index = 0;
  double lowest = infinity();  // beyond the earlier expiries' strikes, their prices are only the fit's own
  double highest = -infinity();
  for (std::size_t i = 0; i < sheet.smiles.size(); ++i) {
    const std::vector<VolQuote>& own = quotes.smiles[i].quotes;
    add_butterflies(sheet.smiles[i], quotes.smiles[i], std::span(found).subspan(index, own.size()));
    for (std::size_t j = 0; j < own.size(); ++j, ++index) {
      const QuotePoint& point = sheet.smiles[i].points[j];
      const double margin = own[j].vol * sqrt(sheet.smiles[i].time) / 2;
      const bool overlaps = own[j].moneyness > lowest - margin && own[j].moneyness < highest + margin;
      if (least_vols.empty() || !overlaps || least_vols[index] <= own[j].vol) continue;
      if (const double size = point.miss(least_vols[index], own[j].vol - point.vol); size > found[index].size)
        found[index] = {size, "calendar"};
    }
    lowest = min(lowest, own.front().moneyness);
    highest = max(highest, own.back().moneyness);
  }
  return found;
}

std::vector<Misfit> find_misfits(const AssetFit& fit, const AssetInputs& inputs, const std::string& asset,
                                 bool may_be_fatal) {
  const QuoteSheet& sheet = *inputs.sheet;
  if (!fit.local_vol.fit) return parameter_misfits(fit, sheet, asset);
  const std::vector<Arbitrage> arbitrage = find_arbitrage(sheet, fit.quotes, fit.local_vol.fit->least_vols);
  const std::vector<std::vector<Miss>> misses = misses_of(fit, sheet);
  std::vector<Misfit> misfits;
  for (std::size_t i = 0; i < misses.size(); ++i) {
    if (misses[i].empty()) continue;
    const Miss worst = std::ranges::max(misses[i], {}, &Miss::size);
    if (worst.size <= poor_local_miss) continue;
    std::string text = fmt::format("the local vol of {} misses its quotes by up to {}, {}", asset,
                                   in_vol_points(worst.size), where(sheet.smiles[i], worst));
    const Miss cause = std::ranges::max(misses[i], {}, [&](const Miss& miss) { return arbitrage[miss.quote].size; });
    if (const auto [size, kind] = arbitrage[cause.quote]; size > poor_local_miss / 10) {
      text += fmt::format("; they have {} arbitrage of {} at strike {:.6g}", kind, in_vol_points(size),
                          cause.point->strike);
      if (kind == std::string_view("calendar"))
        text += ", against the expiries up to " + shown_time(sheet.smiles[i - 1].expiry);
    }
    misfits.push_back({i, worst.size, std::move(text), may_be_fatal && are_mostly_gross(misses[i])});
  }
  return misfits;
}

std::vector<Misfit> find_particle_misfits(const AssetData& asset) {
  const AssetFit& fit = *asset.fit;
  const QuoteSheet& sheet = *asset.inputs->sheet;
  std::vector<std::vector<Miss>> misses = misses_of(fit, sheet);
  std::vector<Misfit> misfits;
  for (std::size_t i = 0; i < misses.size(); ++i) {
    const double expiry = sheet.smiles[i].time;
    const ParticleDistribution found = asset.diffusion->particles_at(expiry);
    if (found.prices.empty() || misses[i].empty()) continue;
    const double forward = asset.forward(expiry);
    for (Miss& miss : misses[i]) {
      miss.size = particle_miss(found, asset.deflated(forward, expiry), expiry, log(miss.point->strike / forward),
                                fit.model_vols()[miss.quote]);
    }
    const Miss worst = std::ranges::max(misses[i], {}, &Miss::size);
    if (worst.size <= poor_local_miss) continue;
    misfits.push_back({i, worst.size,
                       fmt::format("the leverage of {} misses its quotes by {} or more, {}; lower mixing or sigma",
                                   asset.name, in_vol_points(worst.size), where(sheet.smiles[i], worst)),
                       fit.change == Change::none && are_mostly_gross(misses[i])});
  }
  return misfits;
}

}  // namespace lockstep
