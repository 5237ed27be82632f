// Solves the normal equations of a regression.
#pragma once

#include <memory>
#include <span>
#include <vector>

namespace lockstep {

// Terms that are collinear share their weight, and one that is always 0 gets none.
class GramFactor {
 public:
  GramFactor(const std::vector<double>& gram, std::size_t size);

  std::vector<double> solve(std::span<const double> moments) const;  // any past the size are left out

 private:
  struct Cholesky;

  std::vector<double> scales_;
  std::shared_ptr<const Cholesky> cholesky_;
};

inline std::vector<double> least_squares(const std::vector<double>& gram, const std::vector<double>& moments) {
  return GramFactor(gram, moments.size()).solve(moments);
}

}  // namespace lockstep
