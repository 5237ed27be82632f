// The reference seeding, for any size of twister.
#include "rng/twister_jump.hpp"

#include "rng/mt2203_sets.hpp"

namespace lockstep {
namespace {

template <class Family>
TwisterState<Family> from_word(u32 seed, Family family) {
  TwisterState<Family> state{{seed}, family};
  for (u32 i = 1; i < Family::n; ++i)
    state.words[i] = 1812433253U * (state.words[i - 1] ^ state.words[i - 1] >> 30) + i;
  return state;
}

template <class Family>
TwisterState<Family> from_key(const std::vector<u32>& key, Family family) {
  constexpr u32 n = Family::n;
  TwisterState<Family> state = from_word(19650218, family);
  u32* x = state.words;
  u32 i = 1;
  const auto stir = [&](u32 multiplier, u32 addend) {
    x[i] = (x[i] ^ (x[i - 1] ^ x[i - 1] >> 30) * multiplier) + addend;
    if (++i == n) {
      x[0] = x[n - 1];
      i = 1;
    }
  };
  const auto length = static_cast<u32>(key.size());
  for (u32 k = 0; k < n; ++k) stir(1664525, key[k % length] + k % length);
  for (u32 k = 1; k < n; ++k) stir(1566083941, 0U - i);
  x[0] = 0x80000000U;
  return state;
}

// By high * 2^64 + low words.
template <class Family>
TwisterState<Family> advanced(TwisterState<Family> state, u64 low, u64 high) {
  Twister<SoloTeam, Family> twister;
  twister.load(state);
  if (high == 0 && low <= longest_twister_walk<Family>) {
    twister.generate(low, [](u64, u32) {});
  } else {
    twister.jump(characteristic_polynomial(state.family).power_of_x(low, high).data(), state);
  }
  twister.save(state);
  return state;
}

}  // namespace

TwisterState<Mt19937> make_mt19937(u64 seed, u64 stream, u64 offset) {
  const auto low = static_cast<u32>(seed);
  return advanced(seed == low ? from_word(low, Mt19937()) : from_key({low, static_cast<u32>(seed >> 32)}, Mt19937()),
                  offset, stream);
}

// Sets that started from the same words would give related outputs at first, so the key holds the stream.
TwisterState<Mt2203> make_mt2203(u64 seed, u32 stream, u64 offset) {
  return advanced(from_key({static_cast<u32>(seed), static_cast<u32>(seed >> 32), stream}, mt2203_sets[stream]), offset,
                  0);
}

}  // namespace lockstep
