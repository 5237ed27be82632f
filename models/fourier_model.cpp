// Joins a diffusion's Fourier to that of its jumps.
#include "models/fourier_model.hpp"

#include "models/jumps/fourier.hpp"
#include "models/model_keys.hpp"

namespace lockstep {
namespace {

template <class Keys>
using DiffusionKeys = std::remove_cvref_t<decltype(diffusion_of(std::declval<Keys&>()))>;

template <class Keys>
constexpr std::size_t fit_number_count() {
  std::size_t count = 0;
  each_parameter_of<Keys>([&](const auto& parameter) { count += parameter.traits.can_be_fitted ? 1 : 0; });
  return count;
}

template <class Keys>
std::vector<Model> starts_of(const Keys& keys, VarianceLevels levels) {
  const auto diffusions = Fourier<DiffusionKeys<Keys>>::starts(levels);
  if constexpr (HasJumps<Keys>) {
    // Each diffusion is tried with two kinds of jump, and each kind at least once.
    const std::vector<Jumps> jumps = Fourier<Jumps>::starts(levels);
    std::vector<Model> starts(std::max(2 * diffusions.size(), jumps.size()), keys);
    for (std::size_t i = 0; i < starts.size(); ++i)
      starts[i] = Keys{diffusions[i % diffusions.size()], jumps[(i + i / jumps.size()) % jumps.size()]};
    return starts;
  } else {
    return {diffusions.begin(), diffusions.end()};
  }
}

}  // namespace

std::vector<FitNumber> fit_numbers(Model& model) {
  std::vector<FitNumber> numbers;
  each_parameter(model, [&]<class Value>(const std::string& key, const ParameterTraits& traits, Value& value) {
    if constexpr (std::is_same_v<Value, double>) {
      if (traits.can_be_fitted) numbers.push_back({key, traits, &value});
    } else if constexpr (std::is_same_v<Value, TermStructure>) {
      if (traits.can_be_fitted) numbers.push_back({key, traits, std::get_if<double>(&value)});
    }
  });
  return numbers;
}

std::vector<Model> fit_starts(const Model& model, VarianceLevels levels) {
  const auto of_keys = [&]<class Keys>(const Keys& keys) -> std::vector<Model> {
    if constexpr (HasFourier<DiffusionKeys<Keys>>) return starts_of(keys, levels);
    return {};
  };
  return std::visit(of_keys, model);
}

double restraint_of(const Model& model, double* slopes) {
  const auto of_keys = [&]<class Keys>(const Keys& keys) {
    if constexpr (requires { Fourier<Keys>::restraint; }) return Fourier<Keys>::restraint(keys, slopes);
    return 0.0;
  };
  return std::visit(of_keys, model);
}

Exponent exponent_of(const Model& model, FourierPoint at, Complex* slopes) {
  const auto of_keys = [&]<class Keys>(const Keys& keys) -> Exponent {
    using Own = DiffusionKeys<Keys>;
    static_assert(HasFourier<Own> == (fit_number_count<Own>() > 0), "parameters can be fitted only with a Fourier");
    static_assert(fit_number_count<Own>() + fit_number_count<Jumps>() <= most_fit_numbers);
    Complex value = {};
    if constexpr (HasFourier<Own>) value = Fourier<Own>::exponent(diffusion_of(keys), at, slopes);
    const double bound = value.real;
    if constexpr (HasJumps<Keys>)
      value = value + Fourier<Jumps>::exponent(keys.jumps, at, slopes + fit_number_count<Own>());
    return {value, bound};
  };
  return std::visit(of_keys, model);
}

}  // namespace lockstep
