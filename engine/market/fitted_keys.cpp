// Quotes must be used, and a fit must have them.
#include "engine/market/fitted_keys.hpp"

#include <algorithm>
#include <cmath>

#include "engine/market/model_parameters.hpp"
#include "models/fourier_model.hpp"

namespace lockstep {
namespace {

// "jumps" stands for all three of their keys.
bool names(const std::string& given, const FitNumber& number) { return is_within(number.key, as_keyword(given)); }

void check_listed(const std::vector<std::string>& listed, const std::vector<FitNumber>& numbers, const Place& place) {
  std::vector<std::string_view> known(numbers.size());
  std::ranges::transform(numbers, known.begin(), [](const FitNumber& number) { return std::string_view(number.key); });
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const auto number = std::ranges::find_if(numbers, std::bind_front(names, listed[i]));
    if (number == numbers.end()) {
      place[i].fail("{} is not a parameter that can be fitted{}", in_quotes(listed[i]),
                    suggestion(as_keyword(listed[i]), known));
    } else if (number->value == nullptr) {
      place[i].fail("only a single vol can be fitted; local_vol follows the quotes by time");
    }
  }
}

}  // namespace

std::vector<std::string> check_fit(const AssetInputs& inputs, bool has_quotes, const Place& place) {
  Model model = inputs.model;
  const std::vector<FitNumber> numbers = fit_numbers(model);
  const std::string_view type = std::visit([](const auto& keys) { return keys.type; }, model);
  const bool is_local = has_local_vol(model);
  const Place at = place["model"]["fit"];
  if (inputs.fit && numbers.empty()) {
    at.fail("{} has no parameters that can be fitted", type);
  } else if (!has_quotes && (inputs.fit || (is_local && !numbers.empty()))) {
    place["quotes"].fail("is required, since the model {}", inputs.fit ? "has fit" : "reprices them");
  } else if (has_quotes && !inputs.fit && !is_local) {
    place["quotes"].fail("are not used by the model; {}",
                         numbers.empty() ? "it cannot be fitted to them" : "give it fit: all, or a list of parameters");
  }
  if (!inputs.fit) return {};
  const std::optional<std::vector<std::string>>& listed = inputs.fit->parameters;
  if (listed) check_listed(*listed, numbers, at);
  std::vector<std::string> keys;
  for (const FitNumber& number : numbers) {
    const auto is_its_name = [&](const std::string& given) { return names(given, number); };
    if (number.value != nullptr && (listed ? std::ranges::any_of(*listed, is_its_name) : std::isnan(*number.value)))
      keys.push_back(number.key);
  }
  return keys;
}

void check_no_cash_dividends(const QuoteSheet& sheet, const AssetData& asset, const Clock& clock, const Place& place) {
  if (!asset.pays_cash_by(sheet.smiles.back().time)) return;
  place["dividends"].fail(
      "this model cannot be fitted across the cash dividend of {}; use one with a local vol, or give a dividend_yield "
      "or "
      "forwards: parity in place of the dividends",
      clock.describe(asset.dividends.front().time));
}

}  // namespace lockstep
