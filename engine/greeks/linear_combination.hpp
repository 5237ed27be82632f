// A weighted sum of estimates that were made on the same draws, with its error.
#pragma once

#include "engine/run/valuation.hpp"

namespace lockstep {

class LinearCombination {
 public:
  void add(double weight, double value, double error, std::span<const double> noise) {
    value_ += weight * value;
    if (noise_.empty()) noise_.resize(noise.size());
    // Without batches to go by, the errors may all fall the same way.
    if (noise.empty() || noise.size() != noise_.size()) {
      loose_ += abs(weight) * error;
      return;
    }
    for (std::size_t i = 0; i < noise.size(); ++i) noise_[i] += weight * noise[i];
  }

  void add(double weight, const TradeValue& trade_value) {
    add(weight, trade_value.estimate.mean, trade_value.estimate.error, trade_value.noise);
  }

  void add(double weight, const LinearCombination& other) {
    if (!other.noise_.empty()) add(weight, 0, other.times(1).std_error - other.loose_, other.noise_);
    add(weight, other.value_, other.loose_, {});
  }

  // One of another trade. Trades share draws, but a batch of one shares them only with that batch of any other, however
  // many batches each has.
  void add_trade(const LinearCombination& other) {
    value_ += other.value_;
    loose_ += other.loose_;
    if (!other.noise_.empty()) noise_.resize(chunk_lanes);
    for (std::size_t i = 0; i < other.noise_.size(); ++i) noise_[i % chunk_lanes] += other.noise_[i];
  }

  // The outputs of a linear function of some, which takes and gives a vector of numbers.
  template <class Function>
  static std::vector<LinearCombination> mapped(std::span<const LinearCombination> inputs, const Function& function) {
    const auto of_each = [&](const auto& part) {
      std::vector<double> parts(inputs.size());
      std::ranges::transform(inputs, parts.begin(), part);
      return function(parts);
    };
    const std::vector<double> values = of_each(&LinearCombination::value_);
    const std::vector<double> loose = of_each(&LinearCombination::loose_);
    std::vector<LinearCombination> outputs(values.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i].add(1, values[i], abs(loose[i]), {});
    std::size_t batches = 0;
    for (const LinearCombination& input : inputs) batches = std::max(batches, input.noise_.size());
    for (std::size_t k = 0; k < batches; ++k) {
      const auto noise =
          of_each([&](const LinearCombination& input) { return k < input.noise_.size() ? input.noise_[k] : 0; });
      for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i].noise_.push_back(noise[i]);
    }
    return outputs;
  }

  bool is_zero() const { return value_ == 0 && times(1).std_error == 0; }

  Figure times(double quantity) const {
    double squares = 0;
    for (const double part : noise_) squares += part * part;
    return {quantity * value_ + 0.0, abs(quantity) * (sqrt(squares) + loose_)};
  }

 private:
  double value_ = 0, loose_ = 0;
  std::vector<double> noise_;
};

}  // namespace lockstep
