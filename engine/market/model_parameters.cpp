// Each of these reads the model's list of parameters, and knows only the kinds of value.
#include "engine/market/model_parameters.hpp"

#include <algorithm>
#include <cmath>

#include "engine/market/asset_fit.hpp"
#include "engine/market/fitted_keys.hpp"
#include "engine/market/quote_rows.hpp"
#include "engine/market/surface.hpp"
#include "models/model_keys.hpp"

namespace lockstep {
namespace {

class ParameterChecks {
 public:
  ParameterChecks(AssetInputs& inputs, bool has_quotes, const Clock& clock, AssetData& asset, const Recheck& recheck)
      : inputs_(inputs), has_quotes_(has_quotes), clock_(clock), asset_(asset), recheck_(recheck) {}

  void check(const TermStructure& vols, const ParameterTraits& /*traits*/, const Place& place) {
    quotes_.variance = check_variance(vols, clock_, place);
  }

  // One that must be fitted moves from the model to the inputs' sheet.
  void check(Surface& surface, const ParameterTraits& /*traits*/, const Place& place) {
    const bool is_given = !surface.expiries.empty() || !surface.strikes.empty() || !surface.vols.empty();
    if (is_given == has_quotes_)
      place.fail("{}", is_given ? "cannot be given beside quotes" : "is required, unless the asset has quotes");
    if (has_quotes_) return;
    std::optional<QuoteSheet> cells = check_surface(surface, clock_, place, asset_);
    is_usable_ = cells.has_value();
    if (!cells) return;
    if (std::optional<ImpliedSurface> smiles = interpolate_surface(*cells, asset_, recheck_)) {
      quotes_.surface = std::move(*smiles);
    } else {
      inputs_.take(std::move(*cells));
      surface = {};
    }
  }

  static void check(std::uint64_t count, const ParameterTraits& traits, const Place& place) {
    place.within(static_cast<double>(count), traits.lowest, traits.highest);
  }

  static void check(double value, const ParameterTraits& traits, const Place& place) {
    if (traits.is_positive) place.positive(value);
    switch (traits.quantity) {
      case Quantity::vol: place.vol(value); break;
      case Quantity::vol_of_vol: place.vol_of_vol(value); break;
      case Quantity::per_year: place.within(value, 0, limits::per_year); break;
      case Quantity::variance:
        if (place.non_negative(value) > limits::vol * limits::vol)
          place.fail("{} is too large for a variance; a vol of 20% is a variance of 0.04", value);
        if (value > 1) place.doubt(fmt::format("is {}; a vol of 20% is a variance of 0.04", shown(value)));
        break;
      case Quantity::log_size:
        if (abs(value) >= 1) place.doubt(percent_doubt(value));
        place.within(value, -limits::vol, limits::vol);
        break;
      case Quantity::other:
        if (traits.why_not_higher != nullptr && value > traits.highest) {
          place.fail("must not be above {}, and is {}: {}", traits.highest, shown_beside(value, traits.highest),
                     traits.why_not_higher);
        }
        place.within(value, traits.lowest, traits.highest);
    }
  }

  // A model that cannot be made, or not yet, leaves a stand-in with a flat vol.
  void finish(const Place& place) {
    const bool is_local = has_local_vol(inputs_.model);
    if (inputs_.sheet) {
      if (!is_local) check_no_cash_dividends(*inputs_.sheet, asset_, clock_, place);
      check_moved_quotes(place["quotes"]);
      const bool is_sound = place.faults().empty() || recheck_.change > Change::scenario;
      if (recheck_.calibrator == nullptr || !is_sound) return stand_in(inputs_.sheet->smiles.back().points.front().vol);
      asset_.fit = fit_asset(inputs_, is_local, asset_, recheck_, quotes_);
      each_parameter(inputs_.model, [&]<class Value>(const std::string&, const ParameterTraits& traits, Value& value) {
        if constexpr (std::is_same_v<Value, TermStructure>) check(value, traits, place);  // it may have been fitted
      });
      std::ranges::copy(inputs_.sheet->warnings, std::back_inserter(asset_.warnings));
    } else if (!is_usable_ || has_quotes_ || inputs_.fit || (is_local && quotes_.surface.spans.empty())) {
      return stand_in(0);
    }
    if (inputs_.has_floored_vols)
      asset_.warnings.push_back(
          fmt::format("some vols of {} would fall to 0 or near it, and are held at a floor", asset_.name));
    const auto set_all = [&]<class Keys>(const Keys& keys) {
      set(diffusion_of(keys));
      if constexpr (HasJumps<Keys>) asset_.jumps = keys.jumps;
    };
    std::visit(set_all, inputs_.model);
  }

  void stand_in(double vol) {
    quotes_.variance = Curve(vol * vol);
    set(BlackScholes{vol});
  }

 private:
  void check_moved_quotes(const Place& place) const {
    if (recheck_.change != Change::scenario) return;
    if (std::ranges::min(inputs_.vols) <= 0) place.fail("most of their vols would fall to 0 or below");
    check_forward(asset_, inputs_.sheet->smiles.back().time, clock_, place);
  }

  template <class Keys>
  void set(const Keys& keys) {
    constexpr u32 process = process_of<Keys>();
    asset_.process = ProcessShape::of<Processes, process>();
    asset_.diffusion =
        OwnedDiffusion(std::make_unique<typename Processes::At<process>::Host>(keys, std::move(quotes_)));
  }

  AssetInputs& inputs_;
  bool has_quotes_;
  const Clock& clock_;
  AssetData& asset_;
  const Recheck& recheck_;
  CheckedQuotes quotes_;
  bool is_usable_ = true;
};

// These call visit(number, suffix, its expiry or null), where suffix() is what its place has after the parameter's key.
template <class Visit>
void each_number(double& number, const Visit& visit) {
  visit(
      number, [] { return std::string(); }, nullptr);
}

template <class Visit>
void each_number(std::uint64_t /*count*/, const Visit& /*visit*/) {}

template <class Visit>
void each_number(TermStructure& quotes, const Visit& visit) {
  if (auto* flat = std::get_if<double>(&quotes)) return each_number(*flat, visit);
  for (Dated& pillar : std::get<std::vector<Dated>>(quotes))
    visit(
        pillar.value, [&] { return '.' + to_string(pillar.time); }, &pillar.time);
}

template <class Visit>
void each_number(Surface& surface, const Visit& visit) {
  for (std::size_t i = 0; i < surface.vols.size(); ++i) {
    for (std::size_t j = 0; j < surface.vols[i].size(); ++j)
      visit(
          surface.vols[i][j], [&] { return fmt::format(".vols[{}][{}]", i, j); }, &surface.expiries[i]);
  }
}

template <class Value>
bool is_unset(const Value& value) {
  if constexpr (std::is_same_v<Value, TermStructure>) return value.index() == 0 && is_unset(std::get<double>(value));
  if constexpr (std::is_same_v<Value, double>) return std::isnan(value);
  return false;
}

}  // namespace

bool has_local_vol(const Model& model) {
  const auto is_local = [](const auto& keys) {
    return Processes::At<process_of<std::remove_cvref_t<decltype(diffusion_of(keys))>>()>::dimensions.is_local;
  };
  return std::visit(is_local, model);
}

bool needs_particles(const Model& model) {
  return std::visit(
      [](const auto& keys) {
        return process_of<std::remove_cvref_t<decltype(diffusion_of(keys))>>() == leveraged_process;
      },
      model);
}

bool has_random_vol(const Model& model) {
  return std::visit([](const auto& keys) { return !std::is_same_v<decltype(diffusion_of(keys)), const BlackScholes&>; },
                    model);
}

bool is_fitted_to_quotes(const AssetInputs& inputs) {
  return inputs.sheet && (!inputs.fitted_keys.empty() || has_local_vol(inputs.model));
}

const Surface* surface_of(const Model& model) {
  const Surface* found = nullptr;
  each_parameter(model, [&]<class Value>(const std::string&, const ParameterTraits&, const Value& value) {
    if constexpr (std::is_same_v<Value, Surface>) found = &value;
  });
  return found;
}

void check_model(AssetInputs& inputs, bool has_quotes, const Clock& clock, const Place& place, AssetData& asset,
                 const Recheck& recheck) {
  ParameterChecks checks(inputs, has_quotes, clock, asset, recheck);
  const Place model = place["model"];
  if (!model.has_type()) return checks.stand_in(0);
  if (recheck.change == Change::none) inputs.fitted_keys = check_fit(inputs, has_quotes, place);
  each_parameter(inputs.model, [&](const std::string& key, const ParameterTraits& traits, auto& value) {
    if (!inputs.fit || !traits.can_be_fitted || !is_unset(value)) return checks.check(value, traits, model[key]);
    if (std::ranges::count(inputs.fitted_keys, key) == 0) model[key].fail("is required, since fit does not list it");
  });
  checks.finish(place);
}

void each_quote(TermStructure& quotes, const std::string& place,
                const std::function<void(const std::string&, double&)>& visit) {
  each_number(quotes, [&](double& number, const auto& suffix, const Time*) { visit(place + suffix(), number); });
}

void each_model_number(Model& model, const std::string& place,
                       const std::function<void(const std::string&, double&, NumberRole)>& visit) {
  u32 path_adjoints = 0;
  each_parameter(model, [&]<class Value>(const std::string& key, const ParameterTraits& traits, Value& value) {
    const NumberRole role = {.path_adjoint = traits.has_path_adjoint ? std::optional(path_adjoints++) : std::nullopt,
                             .moves_only_tables = std::is_same_v<Value, Surface>};
    const std::string own_place = place + '.' + key;
    each_number(value,
                [&](double& number, const auto& suffix, const Time*) { visit(own_place + suffix(), number, role); });
  });
}

double& model_number(Model& model, std::string_view key) {
  double* found = nullptr;
  each_parameter(model, [&]<class Value>(const std::string& own_key, const ParameterTraits&, Value& value) {
    if constexpr (std::is_same_v<Value, double>) found = own_key == key ? &value : found;
  });
  if (found == nullptr) throw std::logic_error(fmt::format("the model has no number {}", key));
  return *found;
}

void each_vol(AssetInputs& inputs, const std::function<void(double&, const Time*)>& visit) {
  if (inputs.short_rate) {
    HullWhite& model = inputs.short_rate->model;
    for (SwaptionQuote& quote : model.swaptions) visit(quote.vol, &quote.expiry);
    if (model.swaptions.empty())
      each_number(model.vol, [&](double& vol, const auto&, const Time* time) { visit(vol, time); });
    return;
  }
  if (is_fitted_to_quotes(inputs)) {
    double* vol = inputs.vols.data();
    for (const QuotedSmile& smile : inputs.sheet->smiles) {
      for (std::size_t i = 0; i < smile.points.size(); ++i) visit(*vol++, &smile.expiry);
    }
    return;
  }
  each_parameter(inputs.model, [&](const std::string&, const ParameterTraits& traits, auto& value) {
    if (!traits.moves_with_vega) return;
    each_number(value, [&](double& number, const auto&, const Time* expiry) {
      if (traits.quantity != Quantity::variance) return visit(number, expiry);
      double vol = sqrt(number);
      const double before = vol;
      visit(vol, expiry);
      if (vol != before) number = vol * abs(vol);
    });
  });
}

void add_to_vols(AssetInputs& inputs, const std::function<double(const Time*)>& amount_at) {
  const auto floor_of = [](double vol) { return min(vol / 2, 0.01); };
  std::ptrdiff_t margin = 0;  // by which those that would stay above 0 outnumber the others
  each_vol(inputs, [&](double& vol, const Time* expiry) { margin += vol + amount_at(expiry) > 0 ? 1 : -1; });
  const bool has_floor = margin > 0 && (inputs.sheet ? is_fitted_to_quotes(inputs) : has_local_vol(inputs.model));
  each_vol(inputs, [&](double& vol, const Time* expiry) {
    const double amount = amount_at(expiry);
    const bool is_floored = has_floor && vol + amount < floor_of(vol);
    inputs.has_floored_vols = inputs.has_floored_vols || is_floored;
    vol = is_floored ? floor_of(vol) : vol + amount;
  });
}

bool has_vol_curve(const AssetInputs& inputs) {
  bool found = false;
  each_parameter(inputs.model, [&]<class Value>(const std::string&, const ParameterTraits&, const Value&) {
    found = found || std::is_same_v<Value, TermStructure>;
  });
  return found && !inputs.short_rate && !is_fitted_to_quotes(inputs);
}

void give_vol_pillars(AssetInputs& inputs, const std::vector<Dated>& pillars) {
  each_parameter(inputs.model, [&]<class Value>(const std::string&, const ParameterTraits&, Value& value) {
    if constexpr (std::is_same_v<Value, TermStructure>) {
      if (value.index() != 0) return;
      const double flat = std::get<double>(value);
      for (Dated& pillar : value.template emplace<std::vector<Dated>>(pillars)) pillar.value = flat;
    }
  });
}

void scale_strikes(AssetInputs& inputs, double factor) {
  if (inputs.sheet) {
    const auto sheet = std::make_shared<QuoteSheet>(*inputs.sheet);
    for (QuotedSmile& smile : sheet->smiles) {
      for (QuotePoint& point : smile.points) point.strike *= factor;
    }
    inputs.sheet = sheet;
  }
  each_parameter(inputs.model, [&]<class Value>(const std::string&, const ParameterTraits&, Value& value) {
    if constexpr (std::is_same_v<Value, Surface>) {
      for (double& strike : value.strikes) strike *= factor;
    }
  });
}

void add_to(TermStructure& quotes, double amount) {
  each_number(quotes, [&](double& quote, const auto&, const Time*) { quote += amount; });
}

}  // namespace lockstep
