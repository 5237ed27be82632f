// The sets of missing fixings that a program's values depend on. A union of two sets is a node that names both.
#pragma once

#include <algorithm>
#include <vector>

#include "numerics/lane.hpp"

namespace lockstep {

struct MissingFixing {
  u32 asset;
  double time;

  auto operator<=>(const MissingFixing&) const = default;
};

class MissingFixings {
 public:
  using Set = u32;

  Set only(MissingFixing fixing) { return add({fixing, none, none}); }
  Set either(Set a, Set b) { return a == b ? a : add({{}, a, b}); }

  // By asset, then time.
  std::vector<MissingFixing> list(Set set) const {
    std::vector<MissingFixing> found;
    std::vector<bool> is_reached(set + 1);
    is_reached[set] = true;
    for (Set next = set + 1; next-- > 0;) {
      const Node& node = nodes_[next];
      if (!is_reached[next]) continue;
      if (node.first == none) found.push_back(node.fixing);
      if (node.first != none) is_reached[node.first] = is_reached[node.second] = true;
    }
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

 private:
  struct Node {
    MissingFixing fixing;
    Set first, second;
  };

  static constexpr Set none = ~Set{0};
  static constexpr std::size_t most_nodes = std::size_t{1} << 21;  // past this, far more are known than can be named

  Set add(const Node& node) {
    if (nodes_.size() == most_nodes) return node.first != none ? std::min(node.first, node.second) : most_nodes - 1;
    nodes_.push_back(node);
    return static_cast<Set>(nodes_.size() - 1);
  }

  std::vector<Node> nodes_;
};

}  // namespace lockstep
