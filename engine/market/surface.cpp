// The shape and order of a surface, and the wording of its arbitrage.
#include "engine/market/surface.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/market/misfits.hpp"
#include "engine/market/quote_rows.hpp"

namespace lockstep {
namespace {

// In vol. Up to this, a scenario keeps to the method of its base, so that its change does not hold the gap between the
// two. Past it, the interpolated local vol is too ragged for the paths.
constexpr double stressed_arbitrage = 0.01;

bool has_shape(const Surface& surface, const Place& place) {
  for (const auto& [key, size] :
       {std::pair("expiries", surface.expiries.size()), {"strikes", surface.strikes.size()}}) {
    if (size == 0 || size > limits::surface_side) {
      place[key].fail("there must be from 1 to {}", limits::surface_side);
      return false;
    }
  }
  if (surface.vols.size() != surface.expiries.size()) {
    place["vols"].fail("needs a row for each of the {} expiries, and has {}", surface.expiries.size(),
                       surface.vols.size());
    return false;
  }
  for (std::size_t i = 0; i < surface.vols.size(); ++i) {
    const Place row = place["vols"][i];
    const std::vector<double>& vols = surface.vols[i];
    if (vols.size() != surface.strikes.size()) {
      row.fail("needs a vol for each of the {} strikes, and has {}; null is a hole", surface.strikes.size(),
               vols.size());
    }
    for (std::size_t j = 0; j < vols.size(); ++j) {
      const bool is_plain = std::isnan(vols[j]) || (vols[j] >= 1e-4 && vols[j] <= doubtful_vol);
      if (!is_plain) row[j].within(row[j].vol(vols[j]), 1e-4, limits::vol);
    }
  }
  return true;
}

// The positions of the values, from the lowest.
std::vector<std::size_t> order_of(const std::vector<double>& values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return values[a] < values[b]; });
  return order;
}

}  // namespace

std::optional<QuoteSheet> check_surface(const Surface& surface, const Clock& clock, const Place& place,
                                        const AssetData& asset) {
  if (!has_shape(surface, place)) return std::nullopt;
  std::vector<double> expiries;
  for (const Time& expiry : surface.expiries) {
    const Place at = place["expiries"][expiries.size()];
    if (!is_future(expiries.emplace_back(clock.years(expiry, at)))) at.fail("must lie after today");
  }
  const std::vector<double>& strikes = surface.strikes;
  for (std::size_t j = 0; j < strikes.size(); ++j) {
    const Place at = place["strikes"][j];
    if (abs(log(at.positive(strikes[j]) / asset.spot)) > 14) at.fail("is out of all proportion to the spot");
  }
  if (!place.faults().empty()) return std::nullopt;

  const std::vector<std::size_t> rows = order_of(expiries);
  const std::vector<std::size_t> columns = order_of(strikes);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (!is_before(expiries[rows[i - 1]], expiries[rows[i]])) place["expiries"][rows[i]].fail("is given twice");
  }
  for (std::size_t j = 1; j < columns.size(); ++j) {
    if (strikes[columns[j]] < strikes[columns[j - 1]] * (1 + 1e-9)) place["strikes"][columns[j]].fail("is given twice");
  }
  check_forward(asset, expiries[rows.back()], clock, place);

  QuoteSheet sheet = {.surface_strikes = strikes.size()};
  for (const std::size_t i : rows) {
    QuotedSmile smile = {surface.expiries[i], expiries[i]};
    smile.points.reserve(columns.size());
    for (const std::size_t j : columns) {
      if (std::isnan(surface.vols[i][j])) {
        sheet.dropped.push_back({i * strikes.size() + j, "it is a hole"});
      } else {
        smile.points.push_back({i * strikes.size() + j, strikes[j], surface.vols[i][j]});
      }
    }
    if (!smile.points.empty()) sheet.smiles.push_back(std::move(smile));
  }
  if (sheet.smiles.empty()) place["vols"].fail("has nothing but holes");
  return place.faults().empty() ? std::optional(std::move(sheet)) : std::nullopt;
}

std::optional<ImpliedSurface> interpolate_surface(const QuoteSheet& cells, AssetData& asset, const Recheck& recheck) {
  if (!cells.dropped.empty()) return std::nullopt;
  std::vector<SurfaceRow> rows;
  for (const auto& [expiry, time, points] : cells.smiles) {
    SurfaceRow& row = rows.emplace_back(SurfaceRow{time, {}, {}});
    for (const QuotePoint& point : points) {
      row.strikes.push_back(asset.deflated(point.strike, time));
      row.vols.push_back(point.vol);
    }
  }
  const bool is_perturbed = recheck.change == Change::perturbation;
  ImpliedSurface surface = fit_surface(rows, asset.deflated_dividends(), limits::years,
                                       is_perturbed ? recheck.before->diffusion->surface() : nullptr);
  if (surface.flaws.empty() || recheck.change == Change::bump) return surface;
  const bool is_scenario = recheck.change == Change::scenario;
  const auto is_too_large = [&](const Flaw& flaw) {
    return flaw.material && (!is_scenario || flaw.size > stressed_arbitrage);
  };
  if (std::ranges::any_of(surface.flaws, is_too_large)) {
    if (is_scenario) {
      asset.warnings.push_back(
          fmt::format("the surface of {} now has too much arbitrage to interpolate, and is fitted as quotes are; that "
                      "also changes its vols before the first expiry and beyond the strikes",
                      asset.name));
    }
    return std::nullopt;
  }
  const Flaw& worst = *std::ranges::max_element(surface.flaws, {}, &Flaw::size);
  const QuotedSmile& smile = cells.smiles[worst.expiry];
  asset.warnings.push_back(fmt::format(
      "the surface of {} is smoothed where its quotes cannot all hold; at expiry {} and strike {} they have {} of {}",
      asset.name, shown_time(smile.expiry), shown(smile.points[worst.strike].strike), worst.cause,
      in_vol_points(worst.size)));
  return surface;
}

}  // namespace lockstep
