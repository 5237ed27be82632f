// Ranks the splits breadth first, and lists them depth first.
#include "rng/bridge_plan.hpp"

#include <algorithm>

namespace lockstep {

BridgePlan plan_bridge(const std::vector<double>& times) {
  const auto count = static_cast<u32>(times.size());
  std::vector<u32> ranks(count);  // of the split before each step
  std::vector<std::pair<u32, u32>> queue = {{0, count}};
  for (u32 next = 0, rank = 1; next < queue.size(); ++next) {
    const auto [first, end] = queue[next];
    if (end - first < 2) continue;
    const u32 middle = (first + end) / 2;
    ranks[middle] = rank++;
    queue.insert(queue.end(), {{first, middle}, {middle, end}});
  }

  const auto start = [&](u32 step) { return step == 0 ? 0 : times[step - 1]; };
  BridgePlan plan;
  plan.splits = {{0, 1, 0}};               // the whole path, as the left half of nothing
  std::vector<u32> ends = {count, count};  // of the stretches on the stack
  for (u32 step = 0; step < count; ++step, ends.pop_back()) {
    BridgeStep entry = {static_cast<u32>(plan.splits.size()), 0, static_cast<u32>(ends.size() - 1)};
    if (step == 0) entry = {};
    while (ends.back() - step > 1) {
      const u32 middle = (step + ends.back()) / 2;
      const double length = start(ends.back()) - start(step);
      plan.splits.push_back({sqrt((start(middle) - start(step)) / length),
                             sqrt((start(ends.back()) - start(middle)) / length), ranks[middle]});
      ends.push_back(middle);
    }
    entry.end_split = static_cast<u32>(plan.splits.size());
    plan.steps.push_back(entry);
    plan.slots = std::max(plan.slots, static_cast<u32>(ends.size()));
  }
  return plan;
}

}  // namespace lockstep
