// The generators in a host loop of your own. Link lockstep::rng.
#include <cstdio>

#include "rng/mrg32k3a_jump.hpp"
#include "rng/philox.hpp"
#include "rng/twister_jump.hpp"

int main() {
  using namespace lockstep;
  const u64 seed = 42;
  const u64 stream = 7;

  Mrg32k3a<> mrg = make_mrg32k3a(seed, stream);
  std::printf("mrg32k3a %.17g\n", normal_pair(mrg).first);

  Philox philox(seed, stream);
  std::printf("philox %.17g\n", normal_pair(philox).first);

  // A twister makes many words at once.
  Twister<SoloTeam, Mt2203> twister;
  twister.load(make_mt2203(seed, stream));
  u32 words[1000];
  twister.generate(1000, [&](u64 i, u32 word) { words[i] = word; });
  std::printf("mt2203 %.17g\n", box_muller(centred_uniform(words[0]), centred_uniform(words[1])).first);
}
