// Visits every quote of an asset.
#include "engine/greeks/inputs.hpp"

#include "engine/greeks/bump_sizes.hpp"

namespace lockstep {
namespace {

// Of a quote's usual size. Set-up is smooth and all but exact, so one side does.
constexpr double step_share = 1e-7;
constexpr double usual_rate_vol = 0.1;

// visit(place, quote, its usual size, its role)
using Visit = std::function<void(const std::string&, double&, double, NumberRole)>;

void each_input(TermStructure& quotes, const std::string& place, const Visit& visit) {
  each_quote(quotes, place, [&](const std::string& own_place, double& quote) { visit(own_place, quote, 1, {}); });
}

void each_rate_model_input(HullWhite& model, const std::string& place, const Visit& visit) {
  visit(place + ".reversion", model.reversion, 1, {});
  if (model.swaptions.empty())
    each_quote(model.vol, place + ".vol",
               [&](const std::string& own_place, double& vol) { visit(own_place, vol, usual_rate_vol, {}); });
  for (std::size_t i = 0; i < model.swaptions.size(); ++i)
    visit(fmt::format("{}.swaptions[{}]", place, i), model.swaptions[i].vol, usual_rate_vol, {});
}

void each_asset_input(AssetInputs& asset, const std::string& place, const Visit& visit) {
  if (asset.short_rate) return each_rate_model_input(asset.short_rate->model, place, visit);
  const double spot = asset.spot;
  visit(place + ".spot", asset.spot, spot, {});
  if (asset.implied_yields.empty() && !asset.pair) each_input(asset.dividend_yield, place + ".dividend_yield", visit);
  for (Dated& yield : asset.implied_yields)
    visit(place + ".implied_yield." + to_string(yield.time), yield.value, 1, {});
  for (Dated& dividend : asset.dividends) {
    if (dividend.value > 0) visit(place + ".dividends." + to_string(dividend.time), dividend.value, spot, {});
  }
  if (asset.quanto) {
    each_input(asset.quanto->rate, place + ".quanto.rate", visit);
    visit(place + ".quanto.fx_vol", asset.quanto->fx_vol, 1, {});
    visit(place + ".quanto.correlation", asset.quanto->correlation, 1, {});
  }
  each_model_number(asset.model, place + ".model", [&](const std::string& own_place, double& number, NumberRole role) {
    visit(own_place, number, 1, role);
  });
}

// Adds to the quote that is visited at that turn.
Visit perturbing(std::size_t turn, double step) {
  return [=](const std::string&, double& quote, double, NumberRole) mutable { quote += turn-- == 0 ? step : 0; };
}

}  // namespace

std::vector<Input> rate_inputs(const MarketData& market, u32 currency) {
  std::vector<Input> inputs;
  TermStructure rates = market.curves[currency].quotes;
  each_input(
      rates, market.currency(currency).place + ".rate", [&](const std::string& place, double&, double, NumberRole) {
        const auto perturbation = [turn = inputs.size()](TermStructure& quotes) {
          each_input(quotes, "", perturbing(turn, step_share));
        };
        inputs.push_back({place, step_share, {.size = Change::perturbation, .rates = {{currency, perturbation}}}});
      });
  return inputs;
}

std::vector<Input> asset_inputs(const MarketData& market, u32 asset) {
  std::vector<Input> inputs;
  AssetInputs copy = *market.assets[asset].inputs;
  each_asset_input(copy, market.assets[asset].place,
                   [&](const std::string& place, double&, double size, NumberRole role) {
                     const double step = step_share * size;
                     const auto perturbation = [turn = inputs.size(), step](AssetInputs& quotes) {
                       each_asset_input(quotes, "", perturbing(turn, step));
                     };
                     inputs.push_back({.place = place,
                                       .step = step,
                                       .perturbation = {Change::perturbation, {{asset, perturbation}}},
                                       .asset = asset,
                                       .role = role,
                                       .is_always_listed = inputs.empty() && !copy.short_rate});
                   });
  return inputs;
}

Input first_order_input(Greek greek, const MarketData& market, u32 which) {
  Input input = {.place = "", .step = step_share, .perturbation = {Change::perturbation}};
  input.greek = greek;
  input.is_always_listed = true;
  if (greek == Greek::rho) {
    input.place = market.currency(which).name;
    input.perturbation.rates[which] = [](TermStructure& rates) { add_to(rates, step_share); };
    return input;
  }
  const AssetData& asset = market.assets[which];
  input.place = asset.name;
  input.step *= greek == Greek::delta ? asset.spot : (asset.is_rate() ? usual_rate_vol : 1);
  input.perturbation.assets[which] = [greek, step = input.step](AssetInputs& inputs) {
    if (greek == Greek::delta) inputs.spot += step;
    if (greek == Greek::vega) each_vol(inputs, [&](double& vol, const Time*) { vol += step; });
  };
  return input;
}

Input correlation_input(const MarketData& market, u32 first, u32 second) {
  return {"market." + market.correlations.place_of(first, second),
          step_share,
          {.size = Change::perturbation, .correlation = Shift::Pair{first, second, step_share}}};
}

std::vector<BumpedInput> bumped_inputs(const AssetData& asset, double end) {
  std::vector<BumpedParameter> parameters = asset.diffusion->bumped_parameters(end);
  if (asset.jumps) parameters.push_back(bumped_intensity(*asset.jumps));
  std::vector<BumpedInput> inputs;
  for (const BumpedParameter& parameter : parameters) {
    const double size = coarse(abs(parameter.step));
    inputs.push_back({.place = fmt::format("{}.model.{}", asset.place, parameter.key),
                      .key = parameter.key,
                      .step = std::copysign(size, parameter.step),
                      .is_two_sided = parameter.margin >= size});
  }
  return inputs;
}

}  // namespace lockstep
