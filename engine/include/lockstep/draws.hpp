// The engine's random numbers, on their own.
#pragma once

#include <span>

#include "lockstep/job.hpp"

namespace lockstep {

// One stream of one generator. Each call goes on where the last one stopped.
class Draws {
 public:
  // `skip` counts the generator's integers. Throws JobError for a seed that the generator cannot use.
  Draws(Generator generator, std::uint64_t seed, std::uint64_t stream = 0, std::uint64_t skip = 0);
  Draws(Draws&&) noexcept;
  Draws& operator=(Draws&&) noexcept;
  ~Draws();

  void integers(std::span<std::uint32_t> out);
  void uniforms(std::span<double> out);
  void normals(std::span<double> out);  // two from each two uniforms; an odd one is kept for the next call

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lockstep
