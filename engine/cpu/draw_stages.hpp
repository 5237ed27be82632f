// The stages that fill rows with normals, for any lane type.
#pragma once

#include "engine/cpu/stages.hpp"
#include "rng/box_muller.hpp"

namespace lockstep {

template <class Real>
struct DrawStages {
  static constexpr u32 width = Lanes<Real>::width;
  using Mrg = Mrg32k3a<Real>;

  static LOCKSTEP_INLINE Mrg load_mrg(const double* state, u64 lanes) {
    Mrg generator;
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < 3; ++k) {
      generator.first[k] = Mrg::First::from_stored(load<Real>(state + k * lanes));
      generator.second[k] = Mrg::Second::from_stored(load<Real>(state + (k + 3) * lanes));
    }
    return generator;
  }

  static LOCKSTEP_INLINE void store_mrg(double* state, u64 lanes, const Mrg& generator) {
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < 3; ++k) {
      store(state + k * lanes, generator.first[k].stored());
      store(state + (k + 3) * lanes, generator.second[k].stored());
    }
  }

  // Turns each two uniforms `gap` apart into normals, `count` times.
  static LOCKSTEP_INLINE void to_normals(double* uniforms, u64 gap, u32 count) {
    for (u32 i = 0; i < count; i += width) {
      const Pair<Real> pair = box_muller(load<Real>(uniforms + i), load<Real>(uniforms + gap + i));
      store(uniforms + i, pair.first);
      store(uniforms + gap + i, pair.second);
    }
  }

  static void jump_mrg(double* state, const MrgJump& jump, u32 lanes) {
    for (u32 i = 0; i < lanes; i += width) store_mrg(state + i, lanes, load_mrg(state + i, lanes).jumped(jump));
  }

  // Uniforms first and normals after: two short loops keep more in flight than one long one.
  static void draw_mrg(double* state, double* normals, u32 rows, u32 lanes) {
    for (u64 row = 0; row < rows; row += 2) {
      double* pair = normals + row * lanes;
      for (u32 i = 0; i < lanes; i += width) {
        Mrg generator = load_mrg(state + i, lanes);
        store(pair + i, generator.uniform());
        store(pair + lanes + i, generator.uniform());
        store_mrg(state + i, lanes, generator);
      }
      to_normals(pair, lanes, lanes);
    }
  }

  static void draw_philox(u64 seed, u64 first_stream, u64 first_block, double* normals, u32 rows, u32 lanes) {
    using Words = typename Lanes<Real>::Words;
    alignas(64) u64 streams[tile_lanes];
    alignas(64) u64 words[4][tile_lanes];
    for (u64 i = 0; i < lanes; ++i) streams[i] = first_stream + i;
    for (u64 row = 0; row < rows; row += 2) {
      const Words index = Words{} + (first_block + row / 2);
      for (u64 i = 0; i < lanes; i += sizeof(Words) / 8) {
        Words stream;
        __builtin_memcpy(&stream, streams + i, sizeof stream);
        Words x[4] = {index, index >> 32, stream, stream >> 32};
        philox_rounds<Real>(x, seed);
        for (u32 k = 0; k < 4; ++k) __builtin_memcpy(words[k] + i, &x[k], sizeof stream);
      }
      double* pair = normals + row * lanes;
      for (u64 i = 0; i < lanes; ++i) {
        const auto block = PhiloxBlock::of(words[0][i], words[1][i], words[2][i], words[3][i]);
        pair[i] = block.for_radius();
        pair[lanes + i] = block.for_angle();
      }
      to_normals(pair, lanes, lanes);
    }
  }

  static void draw_sobol(const SobolRun& run, BridgeStep step, u32 draw, double* stack, double* normals, u32 lanes) {
    constexpr u32 most_splits = 21;
    alignas(64) double uniforms[most_splits][tile_lanes];
    for (u32 k = 0; k < step.end_split - step.first_split; ++k) {
      const u32 dimension = run.splits[step.first_split + k].rank * run.step_draws + draw;
      if (dimension >= sobol_dimensions) {
        for (u32 i = 0; i < lanes; ++i)
          uniforms[k][i] = centred_uniform(sobol_padding(run.seed, run.replicate, run.first_index + i, dimension));
        continue;
      }
      const SobolScramble scramble = run.scrambles[dimension];
      const u32 shared = run.directions[dimension].reversed_point(run.first_index & ~255U);
      const u32* own = run.directions[dimension].sums[0] + (run.first_index & 255);
      for (u64 i = 0; i < lanes; ++i) uniforms[k][i] = centred_uniform(scramble(shared ^ own[i]));
    }
    for (u32 i = 0; i < lanes; i += width) {
      u32 k = 0;
      const auto next = [&](u32 /*rank*/) { return normal_quantile(load<Real>(uniforms[k++] + i)); };
      store(normals + i, bridge_normal<Real>(step, run.splits, stack + i, lanes, next));
    }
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
          halves[i] = centred_uniform(words[row * twister_tile + 2 * i]);
          halves[half + i] = centred_uniform(words[row * twister_tile + 2 * i + 1]);
        }
        to_normals(halves, half, half);
        for (u64 i = 0; i < half; ++i) {
          normals[2 * i] = halves[i];
          normals[2 * i + 1] = halves[half + i];
        }
      }
    }
  }
};

}  // namespace lockstep
