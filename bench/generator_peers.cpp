// Other libraries' generators on one core, each with its fastest normals.
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <memory>
#include <random>

#if defined(LOCKSTEP_HAS_CUDA)
#include <cuda_runtime.h>
#define QUALIFIERS static inline
#include <curand_kernel.h>
#endif
#if defined(LOCKSTEP_HAS_GSL)
#define HAVE_INLINE
#include <gsl/gsl_randist.h>
#endif

#include "bench/timing.hpp"

namespace lockstep::bench {
namespace {

template <class Engine, class Normal>
void add_engine(const std::string& name) {
  add_filler("integers/one_core/peer_" + name, Engine());
  add_filler("normals/one_core/peer_" + name,
             [engine = Engine(), normal = Normal()]() mutable { return normal(engine); });
}

#if defined(LOCKSTEP_HAS_CUDA)
template <class State>
void add_curand(const std::string& name) {
  State state;
  curand_init(1, 0, 0, &state);
  add_filler("integers/one_core/peer_curand_" + name, [state]() mutable { return curand(&state); });
  add_filler("normals/one_core/peer_curand_" + name, [state]() mutable { return curand_normal_double(&state); });
}
#endif

const bool registered = [] {
  add_engine<boost::random::mt19937, boost::random::normal_distribution<>>("boost_mt19937");
  add_engine<boost::random::mt19937_64, boost::random::normal_distribution<>>("boost_mt19937_64");
  add_engine<std::mt19937_64, std::normal_distribution<>>("std_mt19937_64");
#if defined(LOCKSTEP_HAS_CUDA)
  add_curand<curandStateMRG32k3a>("mrg32k3a");
  add_curand<curandStatePhilox4_32_10_t>("philox");
#endif
#if defined(LOCKSTEP_HAS_GSL)
  const std::shared_ptr<gsl_rng> gsl(gsl_rng_alloc(gsl_rng_mt19937), gsl_rng_free);
  add_filler("integers/one_core/peer_gsl_mt19937", [gsl] { return gsl_rng_get(gsl.get()); });
  add_filler("normals/one_core/peer_gsl_mt19937", [gsl] { return gsl_ran_gaussian_ziggurat(gsl.get(), 1); });
#endif
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
