// The stages that fill rows with normals, for any lane type.
#pragma once

#include "engine/cpu/stages.hpp"
#include "rng/philox.hpp"

namespace lockstep {

template <class Real>
struct DrawStages {
  static constexpr u32 width = Lanes<Real>::width;

  template <class Double>
  static LOCKSTEP_INLINE Mrg32k3a<Double> load_mrg(const double* state, u64 lanes) {
    using Mrg = Mrg32k3a<Double>;
    Mrg generator;
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < 3; ++k) {
      generator.first[k] = Mrg::First::from_stored(load<Double>(state + k * lanes));
      generator.second[k] = Mrg::Second::from_stored(load<Double>(state + (k + 3) * lanes));
    }
    return generator;
  }

  static LOCKSTEP_INLINE void store_mrg(double* state, u64 lanes, const auto& generator) {
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < 3; ++k) {
      store(state + k * lanes, generator.first[k].stored());
      store(state + (k + 3) * lanes, generator.second[k].stored());
    }
  }

  // For a word below 2^52. A cast would take compilers twice the vector instructions.
  static LOCKSTEP_INLINE double to_double(u64 word) {
    return __builtin_bit_cast(double, word | bits_of(0x1p52)) - 0x1p52;
  }

  // Box-Muller, in place, on `count` numbers in each of two rows. Those of the first give uniforms, and the others
  // Angles. In two passes, each keeps its constants in registers.
  template <class Uniform, class Turn>
  static LOCKSTEP_INLINE void to_normals(double* first, double* second, u32 count, const Uniform& uniform,
                                         const Turn& angle) {
    for (u64 i = 0; i < count; i += width) store(first + i, minus_two_log(uniform(load<Real>(first + i))));
    for (u64 i = 0; i < count; i += width) {
      const Pair<Real> pair = normals_at(load<Real>(first + i), angle(load<Real>(second + i)));
      store(first + i, pair.first);
      store(second + i, pair.second);
    }
  }

  // Likewise, where both give uniforms.
  template <class Uniform>
  static LOCKSTEP_INLINE void to_normals(double* first, double* second, u32 count, const Uniform& uniform) {
    to_normals(first, second, count, uniform, [&](Real number) { return angle_of(uniform(number)); });
  }

  static void jump_mrg(double* state, const MrgJump& jump, u32 lanes) {
    for (u32 i = 0; i < lanes; i += width) store_mrg(state + i, lanes, load_mrg<Real>(state + i, lanes).jumped(jump));
  }

  // `State` is a lane of doubles that is narrow enough for the generator's state to stay in registers.
  template <class State>
  static void draw_mrg(double* state, double* normals, u32 rows, u32 lanes, u32 live) {
    const u32 drawn = divide_up(live, width) * width;
    double* const end = normals + u64{rows} * lanes;
    for (u64 i = 0; i < drawn; i += Lanes<State>::width) {
      auto generator = load_mrg<State>(state + i, lanes);
      for (double* first = normals; first != end; first += u64{2} * lanes) {
        store(first + i, generator.next());
        store(first + lanes + i, is_single<Real> ? generator.next() : generator.next_unwrapped());
      }
      store_mrg(state + i, lanes, generator);
    }
    const auto uniform = [](Real output) { return Mrg32k3a<>::uniform_of(output); };
    for (double* first = normals; first != end; first += u64{2} * lanes) {
      double* const second = first + lanes;
      if constexpr (is_single<Real>) {
        to_normals(first, second, drawn, uniform);
      } else {
        to_normals(first, second, drawn, uniform, [](Real unwrapped) { return Mrg32k3a<>::angle_at(unwrapped); });
      }
    }
  }

  static void draw_philox(u64 seed, u64 first_stream, u64 first_row, double* normals, u32 rows, KeptLanes kept) {
    const u32 lanes = kept.count;
    using Words = typename Lanes<Real>::Words;
    constexpr u64 block_rows = philox_normals(is_single<Real>);
    alignas(64) u64 streams[tile_lanes];
    alignas(64) u64 words[4][tile_lanes];
    for (u64 i = 0; i < lanes; ++i) streams[i] = first_stream + (kept.list != nullptr ? kept.list[i] : i);
    for (u64 row = 0; row < rows; row += block_rows) {
      const Words index = Words{} + (first_row + row) / block_rows;
      for (u64 i = 0; i < lanes; i += sizeof(Words) / 8) {
        Words stream;
        __builtin_memcpy(&stream, streams + i, sizeof stream);
        Words x[4] = {index, index >> 32, stream, stream >> 32};
        philox_rounds<Real>(x, seed);
        for (u32 k = 0; k < 4; ++k) __builtin_memcpy(words[k] + i, &x[k], sizeof stream);
      }
      double* pair = normals + row * lanes;
      if constexpr (is_single<Real>) {
        for (u64 k = 0; k < 4; k += 2, pair += u64{2} * lanes) {
          for (u64 i = 0; i < lanes; ++i) {
            pair[i] = to_double(words[k][i] & 0xffffffff);
            pair[lanes + i] = to_double(words[k + 1][i] & 0xffffffff);
          }
          to_normals(pair, pair + lanes, lanes, [](Real word) { return cell_centre(word); });
        }
      } else {
        for (u64 i = 0; i < lanes; ++i) {
          const auto block = PhiloxBlock::of(words[0][i], words[1][i], words[2][i], words[3][i]);
          pair[i] = block.for_radius();
          pair[lanes + i] = block.for_angle();
        }
        to_normals(pair, pair + lanes, lanes, [](Real uniform) { return uniform; });
      }
    }
  }

  static void split_sobol(const SobolRun& run, const BridgeSplit& split, u32 draw, double* slots) {
    const auto [list, lanes] = run.lanes;
    alignas(64) double words[tile_lanes];
    if (const u32 dimension = split.rank * run.step_draws + draw; dimension >= sobol_dimensions) {
      for (u32 i = 0; i < lanes; ++i) {
        const u32 index = run.first_index + (list != nullptr ? list[i] : i);
        words[i] = static_cast<int>(sobol_padding(run.seed, run.replicate, index, dimension));
      }
    } else {
      const SobolScramble scramble = run.scrambles[dimension];
      const u32 shared = run.directions[dimension].reversed_point(run.first_index & ~255U);
      const u32* own = run.directions[dimension].sums[0] + (run.first_index & 255);
      u32 listed[tile_lanes];
      for (u64 i = 0; list != nullptr && i < lanes; ++i) listed[i] = own[list[i]];
      if (list != nullptr) own = listed;
      for (u64 i = 0; i < lanes; ++i) words[i] = static_cast<int>(scramble(shared ^ own[i]));
    }
    const BridgeSplit held = split;  // which no store to the slots can change
    for (u32 i = 0; i < lanes; i += width) split_stretch(held, sobol_normal(load<Real>(words + i)), slots + i, lanes);
  }

  static void mirror(const double* normals, double* mirrored, u32 rows, u32 lanes) {
    for (u32 row = 0; row < rows; ++row, normals += lanes, mirrored += 2 * lanes) {
      for (u32 i = 0; i < lanes; i += width) {
        store(mirrored + i, load<Real>(normals + i));
        store(mirrored + lanes + i, -load<Real>(normals + i));
      }
    }
  }

  template <class Family>
  static void jump_twister(Twister<SoloTeam, Family>& twister, const u64* polynomial) {
    TwisterState<Family> scratch;
    twister.jump(polynomial, scratch);
  }

  // A twister's pairs lie across neighbouring lanes.
  template <class Family>
  static void draw_twister(Twister<SoloTeam, Family>& twister, double* normals, u32 rows) {
    constexpr u64 half = twister_tile / 2;
    constexpr u32 most_rows = 8;
    alignas(64) u32 words[most_rows * twister_tile];
    alignas(64) double halves[twister_tile];
    for (u32 done = 0; done < rows; done += most_rows) {
      const u64 count = rows - done < most_rows ? rows - done : most_rows;
      twister.generate(count * twister_tile, [&](u64 i, u32 word) { words[i] = word; });
      for (u64 row = 0; row < count; ++row, normals += twister_tile) {
        for (u64 i = 0; i < half; ++i) {
          u64 two = 0;
          __builtin_memcpy(&two, words + row * twister_tile + 2 * i, sizeof two);
          halves[i] = to_double(two & 0xffffffff);
          halves[half + i] = to_double(two >> 32);
        }
        to_normals(halves, halves + half, half, [](Real word) { return cell_centre(word); });
        for (u64 i = 0; i < half; ++i) {
          normals[2 * i] = halves[i];
          normals[2 * i + 1] = halves[half + i];
        }
      }
    }
  }
};

}  // namespace lockstep
