// What a backend needs to run the particles of a leverage function: see particles.hpp.
#pragma once

#include <array>
#include <string>

#include "models/process/particles.hpp"
#include "models/process/step_writer.hpp"

namespace lockstep {

struct ParticleTask {
  // Tasks with the same one, if it is not empty, differ only in how many steps they take.
  std::string identity;

  u32 pairs;  // of antithetic particles, in whole tiles
  std::vector<ParticleStep> steps = {};
  std::vector<double> step_numbers = {};  // for each step: its process's, with its table at 0, and then Adjustments
  std::vector<double> vols = {};

  u32 particles() const { return 2 * pairs; }
  double start_variance() const { return steps.front().mean; }
  std::size_t step_size() const { return step_numbers.size() / steps.size(); }
  double cost() const { return 5.0 * particles() * static_cast<double>(steps.size()); }  // in Black-Scholes steps

  // Before the first step.
  std::array<i64, step_particle_sums> first_sums() const {
    std::array<i64, step_particle_sums> sums = {};
    const ParticleAmounts each(steps.front(), 0, start_variance());
    for (u32 k = 0; k < particle_sums; ++k) sums.at(each.first_sum + k) = each.amounts[k] * particles();
    return sums;
  }

  // A step's table, given its means.
  void write_cells(const ParticleStep& step, const double* means, double* cells) const {
    std::array<double, table_cells - 1> leverages = {};
    for (u32 node = 0; node < leverages.size(); ++node) leverages[node] = leverage_at(step, vols.data(), means, node);
    for (u64 cell = 0; cell < table_cells; ++cell) {
      const auto [left, right] = nodes_of_cell(cell);
      const Pair<double> numbers = cell_between(leverages[left], leverages[right], cell);
      cells[2 * cell] = numbers.first;
      cells[2 * cell + 1] = numbers.second;
    }
  }
};

// Returns what fit_hats gave before each step, and perhaps before later ones too. Any thread may call it.
using ParticleRunner = std::function<SharedValues(const ParticleTask&)>;

}  // namespace lockstep
