// Each of these reads the model's list of parameters, and knows only the kinds of value.
#include "engine/market/model_parameters.hpp"

#include "engine/market/surface.hpp"
#include "models/model_keys.hpp"

namespace lockstep {
namespace {

class ParameterChecks {
 public:
  ParameterChecks(const Clock& clock, AssetData& asset, const AssetData* before)
      : clock_(clock), asset_(asset), before_(before) {}

  void check(const TermStructure& vols, const ParameterTraits& /*traits*/, const Place& place) {
    quotes_.variance = check_variance(vols, clock_, place);
  }

  void check(const Surface& surface, const ParameterTraits& /*traits*/, const Place& place) {
    std::optional<ImpliedSurface> fitted =
        check_surface(surface, clock_, place, asset_, before_ != nullptr ? before_->diffusion->surface() : nullptr);
    is_usable_ = fitted.has_value();
    if (fitted) quotes_.surface = std::move(*fitted);
  }

  static void check(double value, const ParameterTraits& traits, const Place& place) {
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

  // A model that cannot be made at all leaves a stand-in with no vol.
  template <class Keys>
  void finish(const Keys& keys) {
    if (!is_usable_) return set(BlackScholes());
    set(diffusion_of(keys));
    if constexpr (HasJumps<Keys>) asset_.jumps = keys.jumps;
  }

 private:
  template <class Keys>
  void set(const Keys& keys) {
    constexpr u32 process = process_of<Keys>();
    asset_.process = ProcessShape::of<Processes, process>();
    asset_.diffusion =
        OwnedDiffusion(std::make_unique<typename Processes::At<process>::Host>(keys, std::move(quotes_)));
  }

  const Clock& clock_;
  AssetData& asset_;
  const AssetData* before_;
  CheckedQuotes quotes_;
  bool is_usable_ = true;
};

// These call visit(number, suffix), where suffix() is what its place has after the parameter's key.
template <class Visit>
void each_number(double& number, const Visit& visit) {
  visit(number, [] { return std::string(); });
}

template <class Visit>
void each_number(TermStructure& quotes, const Visit& visit) {
  if (auto* flat = std::get_if<double>(&quotes)) return each_number(*flat, visit);
  for (Dated& pillar : std::get<std::vector<Dated>>(quotes))
    visit(pillar.value, [&] { return '.' + to_string(pillar.time); });
}

template <class Visit>
void each_number(Surface& surface, const Visit& visit) {
  for (std::size_t i = 0; i < surface.vols.size(); ++i) {
    for (std::size_t j = 0; j < surface.vols[i].size(); ++j)
      visit(surface.vols[i][j], [&] { return fmt::format(".vols[{}][{}]", i, j); });
  }
}

}  // namespace

void check_model(const Model& model, const Clock& clock, const Place& place, AssetData& asset,
                 const AssetData* before) {
  ParameterChecks checks(clock, asset, before);
  if (!place.has_type()) return checks.finish(BlackScholes());
  each_parameter(model, [&](const std::string& key, const ParameterTraits& traits, const auto& value) {
    checks.check(value, traits, place[key]);
  });
  std::visit([&](const auto& keys) { checks.finish(keys); }, model);
}

void each_quote(TermStructure& quotes, const std::string& place,
                const std::function<void(const std::string&, double&)>& visit) {
  each_number(quotes, [&](double& number, const auto& suffix) { visit(place + suffix(), number); });
}

void each_model_number(Model& model, const std::string& place,
                       const std::function<void(const std::string&, double&, NumberRole)>& visit) {
  u32 path_adjoints = 0;
  each_parameter(model, [&]<class Value>(const std::string& key, const ParameterTraits& traits, Value& value) {
    const NumberRole role = {.path_adjoint = traits.has_path_adjoint ? std::optional(path_adjoints++) : std::nullopt,
                             .moves_only_tables = std::is_same_v<Value, Surface>};
    const std::string own_place = place + '.' + key;
    each_number(value, [&](double& number, const auto& suffix) { visit(own_place + suffix(), number, role); });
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

void each_vol(Model& model, const std::function<void(double&)>& visit) {
  each_parameter(model, [&](const std::string&, const ParameterTraits& traits, auto& value) {
    if (!traits.moves_with_vega) return;
    each_number(value, [&](double& number, const auto&) {
      if (traits.quantity != Quantity::variance) return visit(number);
      double vol = sqrt(number);
      const double before = vol;
      visit(vol);
      if (vol != before) number = vol * abs(vol);
    });
  });
}

void add_to(TermStructure& quotes, double amount) {
  each_number(quotes, [&](double& quote, const auto&) { quote += amount; });
}

}  // namespace lockstep
