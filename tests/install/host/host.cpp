// Prints each job's digest and CSV from a program with fast maths, its own Eigen, upward rounding and decimal commas.
#include <Eigen/Cholesky>
#include <cfenv>
#include <cfloat>
#include <iostream>
#include <locale>

#include "lockstep/lockstep.hpp"

#if !defined(__FAST_MATH__) && !defined(__clang_analyzer__)
#error "linking Lockstep must leave the host's own flags alone"
#endif

namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

void require_own_settings() {
  const volatile double smallest = DBL_MIN;
  const volatile double halved = smallest / 2;
  require(halved == 0, "subnormals are flushed to zero");
  require(std::fegetround() == FE_UPWARD, "rounding is upward");
  require(std::to_string(0.5) == "0,500000", "C's locale has a decimal comma");
  require(std::use_facet<std::numpunct<char>>(std::locale()).decimal_point() == ',', "so has C++'s");
}

// The engine factors correlations with the same templates.
void use_eigen(int size) {
  const Eigen::MatrixXd matrix = Eigen::MatrixXd::Identity(size, size) + Eigen::MatrixXd::Constant(size, size, 0.5);
  require(matrix.llt().reconstructedMatrix().isApprox(matrix), "the host's own Eigen works");
}

void require_exceptions_arrive() {
  try {
    lockstep::read_job("absent.yaml");
  } catch (const lockstep::JobError& error) {
    return require(error.faults().size() == 1, "an exception keeps its faults");
  }
  require(false, "an absent file is refused");
}

}  // namespace

int main(int argc, char** argv) try {
  std::locale::global(std::locale(""));
  std::fesetround(FE_UPWARD);
  require_own_settings();
  use_eigen(argc + 10);
  require_exceptions_arrive();

  lockstep::Engine engine({.threads = 3});
  for (const char* file : std::span(argv, argc).subspan(1)) {
    const lockstep::Results results = engine.price(lockstep::read_job(file, {.paths = 4096}));
    std::cout << results.digest << '\n' << lockstep::to_csv(results);
  }
  require_own_settings();
} catch (const std::exception& error) {
  std::cerr << "failed: " << error.what() << '\n';
  return 1;
}
