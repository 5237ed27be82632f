// Values a netting set's trades on recorded paths. A set has thousands of codes, which would take far longer to compile
// than to run, so these kernels interpret them. All threads of a block follow the same code, and never diverge.
#pragma once

#include "engine/cuda/kernel/panel_launch.hpp"
#include "engine/cuda/kernel/products.cuh"
#include "engine/cuda/kernel/stop.hpp"

namespace lockstep {

// A value on each of a thread's lanes.
struct alignas(16) Both {
  double low, high;
};

// One block's view of its panel.
class Panel {
 public:
  __device__ explicit Panel(const PanelLaunch& launch)
      : launch_(launch), own_(launch.panels + u64{blockIdx.x} * launch.layout.rows() * tile_lanes + threadIdx.x) {
    stage_tables();
  }

  __device__ __forceinline__ Both load(u32 row) const {
    const double* const at = own_ + u64{row} * tile_lanes;
    return {at[0], at[panel_threads]};
  }

  __device__ __forceinline__ void store(u32 row, Both value) const {
    double* const at = own_ + u64{row} * tile_lanes;
    at[0] = value.low;
    at[panel_threads] = value.high;
  }

  __device__ __forceinline__ void add(u32 row, Both value) const {
    const Both before = load(row);
    store(row, {value.low + before.low, value.high + before.high});
  }

  __device__ __forceinline__ void clear(u32 first_row, u32 rows) const {
    for (u32 row = first_row; row < first_row + rows; ++row) store(row, {});
  }

  // The lower half of a warp ends with the sum of one chunk, and the upper half with that of the other.
  __device__ __forceinline__ void bin(Both value, u32 first_word) const {
    double sum = add_across(value.low, value.high, 16);
    LOCKSTEP_UNROLL
    for (u32 stride = 8; stride != 0; stride /= 2) sum += __shfl_xor_sync(whole_warp, sum, stride);
    if (threadIdx.x % 16 != 0) return;
    const u32 lane = threadIdx.x + (threadIdx.x & 16 ? panel_threads : 0);
    const u64 chunk = (launch_.first_tile + blockIdx.x / launch_.tile_panels) * tile_chunks + lane / chunk_lanes;
    add_to_bin(sum, first_word, bin_of(chunk, launch_.chunking),
               [&](u32 word, i64 amount) { add_atomically(launch_.sums[word], amount); });
  }

  // Of the rows that a call has just stored.
  __device__ __forceinline__ void regress(u32 first_row, u32 basis_size, u32 first_word) const {
    const auto* rows = reinterpret_cast<const double(*)[tile_lanes]>(own_ - threadIdx.x) + first_row;
    __syncthreads();
    for (u32 first = threadIdx.x / chunk_lanes * 2; first < basis_size; first += panel_threads / chunk_lanes * 2)
      add_products(rows, basis_size, first, launch_.sums + first_word);
    __syncthreads();
  }

  // Calls give(which, value) for each output, in order, and returns their count.
  template <class Give>
  __device__ __forceinline__ u32 run(const PanelCall& call, Both* slots, const Give& give) const {
    const double* const numbers = launch_.numbers + call.first_number;
    const auto* next = reinterpret_cast<const uint4*>(launch_.ops + call.code);
    Both last = {};
    for (uint4 words = __ldg(next);;) {
      const MicroOp op = {words.x, {words.y, words.z, words.w}};
      if (op.what() == MicroOp::end) return op.operands[0];
      words = __ldg(++next);
      const auto operand = [&](u32 k) -> Both {
        if (op.source(k) == MicroOp::last) return last;
        if (op.source(k) == MicroOp::slot) return slots[op.operands[k]];
        const double number =
            op.source(k) == MicroOp::number ? __ldg(numbers + op.operands[k]) : literal_value(op.operands[k]);
        return {number, number};
      };
      const auto work_out = [&]<Op which>() -> Both {
        const Both a = operand(0);
        const Both b = operand_count(which) > 1 ? operand(1) : a;
        const Both c = operand_count(which) > 2 ? operand(2) : a;
        return {apply<which>(a.low, b.low, c.low), apply<which>(a.high, b.high, c.high)};
      };
      if (op.what() == static_cast<u32>(Op::fma)) {
        last = work_out.template operator()<Op::fma>();
      } else if (op.what() == static_cast<u32>(Op::multiply)) {
        last = work_out.template operator()<Op::multiply>();
      } else if (op.what() == static_cast<u32>(Op::draw)) {
        last = load(__ldg(launch_.rows + call.first_input + op.operands[0]));
      } else if (op.what() == MicroOp::output) {
        give(op.operands[1], operand(0));
      } else {
        last = dispatch(static_cast<Op>(op.what()), work_out);
      }
      if (op.result_slot() != MicroOp::no_slot) slots[op.result_slot()] = last;
    }
  }

  // Calls visit(call) for each of some programs' calls.
  template <class Visit>
  __device__ __forceinline__ void each_call(u32 first_program, u32 end_program, const Visit& visit) const {
    for (u32 i = launch_.first_calls[first_program], end = launch_.first_calls[end_program]; i < end; ++i) {
      if (i % 64 == 0) leave_if_stopped(launch_.stop);
      visit(PanelCall(launch_.calls[i]));
    }
  }

  __device__ __forceinline__ u32 target(const PanelCall& call, u32 output) const {
    return __ldg(launch_.rows + call.first_target + output);
  }

 private:
  const PanelLaunch& launch_;
  double* own_;  // this thread's first lane of the first row
};

}  // namespace lockstep

// A row of the grid is a part.
extern "C" __global__ void __launch_bounds__(lockstep::panel_threads, 8)
    value_trades(const __grid_constant__ lockstep::PanelLaunch launch) {
  using namespace lockstep;
  const Panel panel(launch);
  Both slots[LOCKSTEP_SLOTS];
  const u32 first_row = launch.layout.first_of_part(blockIdx.y);
  panel.clear(first_row, launch.layout.accounts);
  panel.each_call(launch.part_starts[blockIdx.y], launch.part_starts[blockIdx.y + 1], [&](const PanelCall& call) {
    const bool is_posted = call.kind == PanelCall::Kind::post;
    const u32 outputs = panel.run(call, slots, [&](u32 which, Both value) {
      is_posted ? panel.add(panel.target(call, which) - launch.layout.first_account() + first_row, value)
                : panel.store(first_row + which, value);
    });
    if (!is_posted) panel.regress(first_row, outputs - 1, call.first_target);
  });
}

// The rows of the grid share the accounts.
extern "C" __global__ void __launch_bounds__(lockstep::panel_threads)
    add_parts(const __grid_constant__ lockstep::PanelLaunch launch) {
  using namespace lockstep;
  const Panel panel(launch);
  const PanelLayout& layout = launch.layout;
  for (u32 account = blockIdx.y; account < layout.accounts; account += gridDim.y) {
    Both sum = panel.load(layout.first_of_part(0) + account);
    for (u32 part = 1; part < layout.parts; ++part) {
      const Both more = panel.load(layout.first_of_part(part) + account);
      sum = {more.low + sum.low, more.high + sum.high};
    }
    panel.store(layout.first_account() + account, sum);
    panel.store(layout.first_weight() + account, {});
  }
}

extern "C" __global__ void __launch_bounds__(lockstep::panel_threads)
    take_statistics(const __grid_constant__ lockstep::PanelLaunch launch) {
  using namespace lockstep;
  const Panel panel(launch);
  const PanelLayout& layout = launch.layout;
  Both slots[LOCKSTEP_SLOTS];
  panel.clear(layout.first_counted(), layout.counted);
  const u32 program = launch.part_starts[layout.parts];
  panel.each_call(program, program + 1, [&](const PanelCall& call) {
    panel.run(call, slots, [&](u32 which, Both value) {
      call.kind == PanelCall::Kind::post ? panel.add(panel.target(call, which), value)
                                         : panel.bin(value, call.first_target + which * binned_words);
    });
  });
  for (u32 k = 0; k < layout.counted; ++k) {
    const Both value = panel.load(layout.first_counted() + k);
    reinterpret_cast<Both*>(launch.counted)[(u64{k} * gridDim.x + blockIdx.x) * panel_threads + threadIdx.x] = value;
  }
}

// A row of the grid is a part.
extern "C" __global__ void __launch_bounds__(lockstep::panel_threads, 8)
    share_out(const __grid_constant__ lockstep::PanelLaunch launch) {
  using namespace lockstep;
  const Panel panel(launch);
  Both slots[LOCKSTEP_SLOTS];
  for (u32 trade = launch.part_starts[blockIdx.y]; trade < launch.part_starts[blockIdx.y + 1]; ++trade) {
    Both share = {};
    panel.each_call(trade, trade + 1, [&](const PanelCall& call) {
      panel.run(call, slots, [&](u32 which, Both value) {
        const Both weight = panel.load(panel.target(call, which) + launch.layout.accounts);
        share = {value.low * weight.low + share.low, value.high * weight.high + share.high};
      });
    });
    panel.bin(share, launch.first_share + trade * binned_words);
  }
}
