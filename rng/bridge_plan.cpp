// Ranks the splits breadth first, and lists them depth first.
#include "rng/bridge_plan.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep {
namespace {

struct Stretch {
  u32 first, end;

  u32 middle() const { return (first + end) / 2; }
};

u32 in_whole_groups(u32 count) { return divide_up(count, bridge_group) * bridge_group; }

// Of the split before each step.
std::vector<u32> ranks_of(u32 count) {
  std::vector<u32> ranks(count);
  std::vector<Stretch> queue = {{0, count}};
  for (u32 next = 0, rank = 1; next < queue.size(); ++next) {
    const Stretch stretch = queue[next];
    if (stretch.end - stretch.first < 2) continue;
    ranks[stretch.middle()] = rank++;
    queue.insert(queue.end(), {{stretch.first, stretch.middle()}, {stretch.middle(), stretch.end}});
  }
  return ranks;
}

// A step's slot is free again once the step is taken, even if the splits are made as early as they may be.
void assign_slots(const std::vector<Stretch>& stretches, BridgePlan& plan) {
  std::vector<BridgeSplit>& splits = plan.splits;
  std::vector<u32> free(plan.slots - 1);
  std::iota(free.begin(), free.end(), 1);
  splits[0].right_slot = free.back();
  for (u32 k = 1; k < splits.size(); ++k) {
    for (u32 i = 0; k % bridge_group == 0 && k >= plan.slots && i < bridge_group; ++i)
      free.push_back(splits[k - plan.slots + i].step_slot);
    splits[k].slot = splits[k].right_slot = free.back();
    if (k >= stretches.size()) continue;
    splits[k].slot = splits[stretches[k].first].step_slot;
    splits[stretches[k].middle()].step_slot = free.back();
    free.pop_back();
  }
}

}  // namespace

BridgePlan plan_bridge(const std::vector<double>& times) {
  const auto count = static_cast<u32>(times.size());
  const std::vector<u32> ranks = ranks_of(count);
  const auto start = [&](u32 step) { return step == 0 ? 0 : times[step - 1]; };
  BridgePlan plan = {.splits = {{.left = 0, .right = 1}}};  // the whole path, as the left half of nothing
  std::vector<Stretch> stretches = {{}};                    // that the splits cut
  std::vector<u32> ends = {count};                          // of those that wait
  u32 lead = 0;
  for (u32 step = 0; step < count; ++step, ends.pop_back()) {
    while (ends.back() - step > 1) {
      const u32 middle = stretches.emplace_back(Stretch{step, ends.back()}).middle();
      const double length = start(ends.back()) - start(step);
      plan.splits.push_back({.left = sqrt((start(middle) - start(step)) / length),
                             .right = sqrt((start(ends.back()) - start(middle)) / length),
                             .rank = ranks[middle]});
      ends.push_back(middle);
    }
    lead = std::max(lead, static_cast<u32>(ends.size()) - 1);
  }
  plan.slots = in_whole_groups(lead) + bridge_group;
  plan.splits.resize(in_whole_groups(count));
  assign_slots(stretches, plan);
  return plan;
}

}  // namespace lockstep
