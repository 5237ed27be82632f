// A node's vol lies between those of two knots.
#include "models/local_vol/knot_adjoints.hpp"

namespace lockstep {

void KnotAdjoints::add_along(const LocalVolTable& perturbed, ChainRule& chain) const {
  for (const auto& [index, adjoints] : slices_) {
    const VolSlice& slice = table_.slices()[index];
    const VolSlice& moved = perturbed.slices()[index];
    if (moved.forward == slice.forward && moved.owed == slice.owed) continue;
    const std::vector<double> before = table_.node_vols(slice);
    const std::vector<double> after = perturbed.node_vols(moved);
    for (u32 node = 0; node < TableNode::count; ++node) chain.add(before[node], after[node], adjoints.at(node));
  }
}

std::vector<Binned> KnotAdjoints::by_knots() const {
  std::vector<Binned> knots;
  std::vector<std::size_t> firsts;  // of each span's knots
  for (const auto& [index, adjoints] : slices_) {
    const VolSlice& slice = table_.slices()[index];
    while (firsts.size() <= fitted_.span_of(slice)) {
      firsts.push_back(knots.size());
      knots.resize(knots.size() + fitted_.spans[firsts.size() - 1].knots.count);
    }
    for (u32 i = 0; i < TableNode::count; ++i) {
      const TableNode node(slice, i);
      const double whole = fitted_.vol_at(slice.span, node.moneyness);
      fitted_.each_share(slice.span, [&, &adjoint = adjoints.at(i)](std::size_t span, double share) {
        const VolKnots::Position position = fitted_.spans[span].knots.position(node.moneyness);
        const double ratio = position.vol(fitted_.spans[span].log_vols) / whole;
        const double slope = node.vol(whole) * share * ratio * ratio;
        add_times(knots[firsts[span] + position.left], slope * (1 - position.share), adjoint);
        add_times(knots[firsts[span] + position.left + 1], slope * position.share, adjoint);
      });
    }
  }
  return knots;
}

}  // namespace lockstep
