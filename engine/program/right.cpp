// Each party knows what will follow if it declines.
#include "engine/program/right.hpp"

#include <algorithm>
#include <ranges>

namespace lockstep {

bool ExerciseRight::includes_today() const {
  return std::ranges::any_of(today, [](const Offer& offer) { return is_finite(offer.total); });
}

double ExerciseRight::value_today(double holding) const { return value_with(today, holding); }

double value_with(std::span<const Offer> offers, double holding) {
  for (const Offer& offer : std::views::reverse(offers))
    holding = offer.party == Party::holder ? max(offer.total, holding) : min(offer.total, holding);
  return holding;
}

std::optional<std::size_t> offer_worth(std::span<const Offer> offers, double total) {
  const auto found = std::ranges::find(offers, total, &Offer::total);
  return found != offers.end() ? std::optional<std::size_t>(found - offers.begin()) : std::nullopt;
}

}  // namespace lockstep
