// The base of each model's host class. It supplies what follows from the declarations, and checks that they are whole.
#pragma once

#include <array>
#include <type_traits>

#include "lockstep/market.hpp"
#include "models/process/adjoint.hpp"
#include "models/process/diffusion.hpp"
#include "models/process/parameter.hpp"

namespace lockstep {

// For a central difference by a parameter.
inline double difference_step(double parameter) { return 1e-5 * max(abs(parameter), 0.1); }

// The slopes that ForwardModeAdjoint reads, by differences of the steps that the model writes. It keeps its public
// struct as `keys`, and must make sense of one that lies just outside its ranges.
template <class Model>
void write_differenced_slopes(const Model& model, std::span<const double> times, StepColumn slopes) {
  constexpr u32 numbers = size_in_doubles<typename Model::Step>;
  std::vector<double> edges = {0};
  edges.insert(edges.end(), times.begin(), times.end());
  const std::vector<double> carries(times.size());
  const auto steps_with = [&](double Model::Keys::*member, double move) {
    Model moved = model;
    moved.keys.*member += move;
    std::vector<double> steps(times.size() * numbers);
    moved.write_steps({.times = times, .edges = edges, .carries = carries, .steps = {steps.data(), numbers}});
    return steps;
  };
  each_parameter_of<typename Model::Keys>([&](const auto& parameter) {
    if constexpr (std::is_same_v<decltype(parameter.member), double Model::Keys::*>) {
      if (!parameter.traits.has_path_adjoint) return;
      const double step = difference_step(model.keys.*parameter.member);
      const std::vector<double> below = steps_with(parameter.member, -step);
      const std::vector<double> above = steps_with(parameter.member, step);
      for (std::size_t i = 0; i < below.size(); ++i) {
        // There is none at an end of the range, where `bumped_parameters` takes over.
        const double slope = (above[i] - below[i]) / (2 * step);
        slopes.first[i / numbers * slopes.stride + i % numbers] = is_finite(slope) ? slope : 0;
      }
      slopes.first += numbers;
    }
  });
}

template <class Model, class PublicKeys, Process ModelStep>
class DiffusionOf : public Diffusion {
 public:
  using Keys = PublicKeys;
  using Step = ModelStep;
  using States = std::array<double, Step::dimensions.states>;

  std::unique_ptr<Diffusion> copy() const final {
    check_declarations();
    return std::make_unique<Model>(static_cast<const Model&>(*this));
  }

  States start_states() const { return {}; }
  std::vector<double> start() const final {
    const States states = static_cast<const Model&>(*this).start_states();
    return {states.begin(), states.end()};
  }

  void write_slopes(std::span<const double> times, StepColumn slopes) const override {
    if constexpr (Step::dimensions.parameters > 0 && Adjoint<Step>::is_forward_mode)
      write_differenced_slopes(static_cast<const Model&>(*this), times, slopes);
  }

 private:
  template <class Function, class Owner>
  static constexpr bool is_own(Function Owner::* /*member*/) {
    return std::is_same_v<Owner, Model>;
  }

  static constexpr u32 path_adjoints() {
    u32 count = 0;
    each_parameter_of<Keys>([&](const auto& parameter) { count += parameter.traits.has_path_adjoint ? 1 : 0; });
    return count;
  }

  template <class Value>
  static constexpr u32 parameters_of_type() {
    u32 count = 0;
    each_parameter_of<Keys>([&]<class Own>(const Parameter<Keys, Own>&) { count += u32{std::is_same_v<Own, Value>}; });
    return count;
  }

  static constexpr void check_declarations() {
    constexpr Dimensions dimensions = Step::dimensions;
    static_assert(
        requires(const Step step, AssetPath<double, dimensions.states> path, double (&own)(u32)) {
          step.advance(path, 0.0, own, nullptr);
        },
        "a step needs advance");
    static_assert(parameters_of_type<TermStructure>() <= 1 && parameters_of_type<Surface>() <= 1,
                  "CheckedQuotes holds only one vol by time and one surface");
    static_assert(std::is_same_v<typename Step::Host, Model>, "the step names another class as its Host");
    static_assert(path_adjoints() == dimensions.parameters, "the step and the list differ in their path adjoints");
    static_assert(dimensions.parameters == 0 || Adjoint<Step>::is_forward_mode || is_own(&Model::write_slopes),
                  "a model with an adjoint of its own needs write_slopes");
    static_assert(dimensions.states == 0 ||
                      (is_own(&Model::start_states) && is_own(&Model::tail_variance) && is_own(&Model::peak_width)),
                  "a model with states needs start_states, tail_variance and peak_width");
    static_assert(
        dimensions.states == 0 || is_own(&Model::variance_forecasts) ||
            (dimensions.states == 1 && dimensions.normals == 2 && is_own(&Model::vol_range)),
        "a model with states needs variance_forecasts or, if they are one variance with one normal, vol_range");
    static_assert(!dimensions.has_table || (is_own(&Model::extend_tables) && is_own(&Model::table_bytes) &&
                                            is_own(&Model::outline_on) && is_own(&Model::table_slopes)),
                  "a model with tables needs extend_tables, table_bytes, outline_on and table_slopes");
  }
};

}  // namespace lockstep
