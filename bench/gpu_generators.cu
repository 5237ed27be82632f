// Our generators in kernels that use rng/ as any user's would. Set-up is not timed.
#include <vector>

#include "bench/gpu.cuh"
#include "numerics/normal.hpp"
#include "rng/mrg32k3a_jump.hpp"
#include "rng/sobol_directions.hpp"
#include "rng/twister_jump.hpp"
#include "rng/warp_twister.cuh"

namespace lockstep::bench {
namespace {

struct PhiloxStream {
  u64 stream, block;
};

struct Integers {
  static constexpr unsigned each = 4;
  __device__ u32 operator()(Mrg32k3a<>& state) const {
    return state.word() + state.word() + state.word() + state.word();
  }
  __device__ u32 operator()(PhiloxStream& state) const {
    const PhiloxBlock block = philox_block(1, state.stream, state.block++);
    return block.words[0] + block.words[1] + block.words[2] + block.words[3];
  }
};

struct Normals {
  static constexpr unsigned each = 2;
  static __device__ double sum(Pair<double> pair) { return pair.first + pair.second; }
  __device__ double operator()(Mrg32k3a<>& state) const { return sum(normal_pair(state)); }
  __device__ double operator()(PhiloxStream& state) const {
    const PhiloxBlock block = philox_block(1, state.stream, state.block++);
    return sum(box_muller(block.for_radius(), block.for_angle()));
  }
};

template <class Draw>
void mrg32k3a(benchmark::State& state) {
  std::vector<Mrg32k3a<>> states = {make_mrg32k3a(1)};
  for (const MrgJump next = mrg_stream_jump(1); states.size() < drawing_threads;)
    states.push_back(states.back().jumped(next));
  measure_draws(state, on_gpu(states.data(), states.size()).get(), Draw());
}

template <class Draw>
void philox(benchmark::State& state) {
  std::vector<PhiloxStream> states;
  while (states.size() < drawing_threads) states.push_back({states.size(), 0});
  measure_draws(state, on_gpu(states.data(), states.size()).get(), Draw());
}

// The rest write to memory, as cuRAND's host API does.
constexpr u64 count = u64{1} << 29;

template <class Family, u32 size>
__device__ void fill(Twister<BlockTeam<size>, Family>& twister, TwisterState<Family>& state, u32* words) {
  const u64 each = count / gridDim.x;
  u32* out = words + blockIdx.x * each;
  twister.load(state);
  twister.generate(each, [&](u64 i, u32 word) { out[i] = word; });
  twister.save(state);
}

template <class Family, u32 size>
__global__ void in_shared(Twister<BlockTeam<size>, Family>* /*twisters*/, TwisterState<Family>* states, u32* words) {
  __shared__ Twister<BlockTeam<size>, Family> twister;
  fill(twister, states[blockIdx.x], words);
}

template <class Family, u32 size>
__global__ void in_global(Twister<BlockTeam<size>, Family>* twisters, TwisterState<Family>* states, u32* words) {
  fill(twisters[blockIdx.x], states[blockIdx.x], words);
}

__global__ void to_normals(const uint2* words, double2* normals) {
  const u32 i = blockIdx.x * blockDim.x + threadIdx.x;
  const Pair<double> pair = box_muller(centred_uniform(words[i].x), centred_uniform(words[i].y));
  normals[i] = {pair.first, pair.second};
}

__global__ void in_registers(TwisterState<Mt2203>* states, u32* words) {
  const u64 each = count / gridDim.x;
  u32* out = words + blockIdx.x * each + threadIdx.x;
  WarpTwister twister(states[blockIdx.x]);
#pragma unroll 16
  for (u32 i = 0; i < count / Mt2203::sets; i += 32) out[i] = twister.word();
  twister.save(states[blockIdx.x]);
}

template <class Family>
constexpr u32 twister_blocks = Family::sets > 1 ? Family::sets : 2048;

// make_words(states, words) launches the twisters.
template <class Family, class MakeWords>
void measure_twisters(benchmark::State& state, bool normals, const MakeWords& make_words) {
  std::vector<TwisterState<Family>> first(twister_blocks<Family>);
  for (u32 i = 0; i < first.size(); ++i) first[i] = make_twister<Family>(i, i);
  const auto states = on_gpu(first.data(), first.size());
  const auto words = allocate<u32>(count);
  const auto pairs = allocate<double2>(normals ? count / 2 : 1);
  measure_on_gpu(state, count, [&] {
    make_words(states.get(), words.get());
    if (normals) launch(to_normals, count / 512, 256, reinterpret_cast<const uint2*>(words.get()), pairs.get());
  });
}

template <class Family, u32 size>
void twisters(benchmark::State& state, bool shared, bool normals) {
  const auto homes = allocate<Twister<BlockTeam<size>, Family>>(twister_blocks<Family>);
  measure_twisters<Family>(state, normals, [&](TwisterState<Family>* states, u32* words) {
    launch(shared ? in_shared<Family, size> : in_global<Family, size>, twister_blocks<Family>, size, homes.get(),
           states, words);
  });
}

void warp_twisters(benchmark::State& state, bool normals) {
  measure_twisters<Mt2203>(state, normals, [&](TwisterState<Mt2203>* states, u32* words) {
    launch(in_registers, Mt2203::sets, 32, states, words);
  });
}

constexpr u32 dimensions = 256;
constexpr u32 thread_runs = 8;

// A row of the grid is a dimension. A thread takes runs of consecutive points, which differ only in their lowest bits
// and fill 16 bytes.
template <class Number>
__global__ void sobol_points(const SobolDirections* directions, const SobolScramble* scrambles, Number* numbers) {
  constexpr u32 length = 16 / sizeof(Number);
  struct alignas(16) Run {
    Number numbers[length];
  };
  const SobolDirections& own = directions[blockIdx.y];
  const SobolScramble scramble = scrambles[blockIdx.y];
  u32 lowest[length];
  for (u32 k = 0; k < length; ++k) lowest[k] = own.part(0, threadIdx.x * length + k);
  for (u32 i = 0; i < thread_runs; ++i) {
    const u32 index = ((blockIdx.x * thread_runs + i) * blockDim.x + threadIdx.x) * length;
    const u32 upper = own.part(1, index) ^ own.part(2, index) ^ own.part(3, index);
    Run run;
    for (u32 k = 0; k < length; ++k) {
      const u32 word = scramble(upper ^ lowest[k]);
      run.numbers[k] = sizeof(Number) == 4 ? Number(word) : Number(sobol_normal<double>(static_cast<int>(word)));
    }
    *reinterpret_cast<Run*>(numbers + blockIdx.y * (count / dimensions) + index) = run;
  }
}

template <class Number>
void sobol(benchmark::State& state) {
  std::vector<SobolScramble> keys;
  keys.reserve(dimensions);
  for (u32 dimension = 0; dimension < dimensions; ++dimension) keys.push_back(SobolScramble::of(1, 0, dimension));
  const auto scrambles = on_gpu(keys.data(), dimensions);
  const auto directions = on_gpu(sobol_directions(dimensions), dimensions);
  const auto numbers = allocate<Number>(count);
  measure_on_gpu(state, count, [&] {
    launch<const SobolDirections*, const SobolScramble*>(
        sobol_points<Number>, dim3(count / dimensions * sizeof(Number) / (16 * 256 * thread_runs), dimensions), 256,
        directions.get(), scrambles.get(), numbers.get());
  });
}

template <class Family, u32... sizes>
void add_twister(const std::string& name) {
  for (const bool shared : {true, false}) {
    const std::string prefix = "integers/gpu_memory/" + name + (shared ? "_shared/" : "_global/");
    (add_on_gpu(prefix + std::to_string(sizes),
                [=](benchmark::State& state) { twisters<Family, sizes>(state, shared, false); }),
     ...);
  }
}

const bool registered = [] {
  add_on_gpu("integers/gpu/mrg32k3a", &mrg32k3a<Integers>);
  add_on_gpu("normals/gpu/mrg32k3a", &mrg32k3a<Normals>);
  add_on_gpu("integers/gpu/philox", &philox<Integers>);
  add_on_gpu("normals/gpu/philox", &philox<Normals>);
  add_twister<Mt19937, 32, 64, 128, 224, 512, 1024>("mt19937");
  add_twister<Mt2203, 32, 64, 128>("mt2203");
  add_on_gpu("normals/gpu_memory/mt19937", [](benchmark::State& state) { twisters<Mt19937, 32>(state, true, true); });
  add_on_gpu("integers/gpu_memory/mt2203_warp", [](benchmark::State& state) { warp_twisters(state, false); });
  add_on_gpu("normals/gpu_memory/mt2203", [](benchmark::State& state) { warp_twisters(state, true); });
  add_on_gpu("integers/gpu_memory/sobol", &sobol<u32>);
  add_on_gpu("normals/gpu_memory/sobol", &sobol<double>);
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
