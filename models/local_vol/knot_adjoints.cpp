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
  std::size_t spans = 0;  // that `knots` has room for
  for (const auto& [index, adjoints] : slices_) {
    const VolSlice& slice = table_.slices()[index];
    while (spans <= fitted_.span_of(slice)) knots.resize(knots.size() + fitted_.spans[spans++].knots.count);
    const FittedVol::Span& span = fitted_.spans[spans - 1];
    Binned* const own = &knots[knots.size() - span.knots.count];
    for (u32 i = 0; i < TableNode::count; ++i) {
      const TableNode node(slice, i);
      const VolKnots::Position position = span.knots.position(node.moneyness);
      const double vol = node.vol(position.vol(span.log_vols));
      add_times(own[position.left], vol * (1 - position.share), adjoints.at(i));
      add_times(own[position.left + 1], vol * position.share, adjoints.at(i));
    }
  }
  return knots;
}

}  // namespace lockstep
