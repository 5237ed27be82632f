// From nodes to the pieces of the smiles that they read.
#include "models/local_vol/surface_adjoints.hpp"

#include <algorithm>

#include "models/local_vol/model.hpp"

namespace lockstep {
namespace {

constexpr u32 nodes = TableNode::count;

std::array<const Smile*, 2> smiles_of(const Span& span) { return {&span.from, &span.to}; }

std::size_t spans_reached(const LocalVolTable& table) {
  return table.slices().empty() ? 0 : table.slices().back().span + 1;
}

// Where the cubic before a knot, or after the last, is read. That is well inside, since a perturbation moves the knots
// too.
struct Piece {
  Piece(const Smile& smile, std::size_t knot) {
    const std::vector<Smile::Knot>& knots = smile.knots();
    const double left = knot > 0 ? knots[knot - 1].moneyness : knots.front().moneyness - 1;
    const double right = knot < knots.size() ? knots[knot].moneyness : left + 1;
    at = left + (right - left) / 4;
    width = (right - left) / 2;
  }

  double at, width;
};

// On the pieces of `base`.
std::vector<Cubic> cubics_of(const Smile& smile, const Smile& base) {
  std::vector<Cubic> cubics;
  for (std::size_t knot = 0; knot <= base.knots().size(); ++knot) {
    const auto [at, width] = Piece(base, knot);
    const Smile::Point point = smile(at);
    cubics.push_back(
        {point.variance, point.slope, point.curvature, (smile(at + width).curvature - point.curvature) / width});
  }
  return cubics;
}

// The derivatives of a node's vol by the one cubic of a smile that it reads.
struct Reading {
  Reading() = default;
  Reading(const Smile& smile, double moneyness, const Smile::Point& slopes)
      : piece(std::ranges::lower_bound(smile.knots(), moneyness, {}, &Smile::Knot::moneyness) - smile.knots().begin()) {
    const double t = moneyness - Piece(smile, piece).at;
    const auto [value, slope, curvature] = slopes;
    weights = {value, slope + t * value, curvature + t * (slope + t * value / 2),
               t * (curvature + t * (slope / 2 + t * value / 6))};
  }

  std::size_t piece = 0;
  Cubic weights = {};
};

class SurfaceSlopes final : public TableSlopes {
 public:
  struct OfNode {
    std::array<Reading, 2> readings;
    double forward, owed;
  };

  SurfaceSlopes(const LocalVolTable& given, const DupireVol& dupire, const InParallel& in_parallel)
      : table(given), of_nodes(given.slices().size() * nodes) {
    for (const Span& span : std::span(dupire.surface.spans).first(spans_reached(table)))
      cubics.push_back({cubics_of(span.from, span.from), cubics_of(span.to, span.to)});
    in_parallel(table.slices().size(), [&](std::size_t i) {
      const VolSlice& slice = table.slices()[i];
      const Span& span = dupire.surface.spans[slice.span];
      for (u32 node = 0; node < nodes; ++node) {
        const auto [moneyness, from, to, forward, owed] = dupire.slopes_at(slice, node);
        of_nodes[i * nodes + node] = {{{{span.from, moneyness, from}, {span.to, moneyness, to}}}, forward, owed};
      }
    });
  }

  std::unique_ptr<TableAdjoints> adjoints(const Sums& sums) const override;

  const LocalVolTable& table;
  std::vector<OfNode> of_nodes;    // by slice, then node
  std::vector<SpanCubics> cubics;  // by span
};

class SurfaceAdjoints final : public TableAdjoints {
 public:
  SurfaceAdjoints(const SurfaceSlopes& slopes, const TableSlopes::Sums& sums)
      : slopes_(slopes), spans_(slopes.table.slices()[sums.tables.back().number].span + 1) {
    sums.in_parallel(spans_.size(), [&](std::size_t i) { spans_[i] = adjoints_of_span(i, sums); });
  }

  // `perturbed` is outlined on the table.
  void add_along(const Diffusion& perturbed, ChainRule& chain) const override {
    const auto& moved = static_cast<const LocalVolModel&>(perturbed);
    for (std::size_t i = 0; i < spans_.size(); ++i) {
      for (std::size_t side = 0; side < 2; ++side)
        add_smile(spans_[i].pieces.at(side), slopes_.cubics[i].at(side), (*moved.moved_smiles)[i].at(side), chain);
      for (const auto& [slice, forward, owed] : spans_[i].slices) {
        chain.add(slopes_.table.slices()[slice].forward, moved.table.slices()[slice].forward, forward);
        chain.add(slopes_.table.slices()[slice].owed, moved.table.slices()[slice].owed, owed);
      }
    }
  }

 private:
  struct PieceAdjoints {
    std::optional<std::size_t> piece;  // if a node has read it
    std::array<Binned, 4> adjoints;
  };

  struct SliceAdjoints {
    u32 slice;
    Binned forward = {}, owed = {};
  };

  struct SpanAdjoints {
    std::array<std::vector<PieceAdjoints>, 2> pieces;
    std::vector<SliceAdjoints> slices;
  };

  static void add_smile(const std::vector<PieceAdjoints>& pieces, const std::vector<Cubic>& before,
                        const std::vector<Cubic>& after, ChainRule& chain) {
    if (after.empty()) return;
    for (const auto& [piece, adjoints] : pieces) {
      for (std::size_t k = 0; piece && k < adjoints.size(); ++k)
        chain.add(before[*piece].at(k), after[*piece].at(k), adjoints.at(k));
    }
  }

  SpanAdjoints adjoints_of_span(std::size_t span, const TableSlopes::Sums& sums) const {
    SpanAdjoints adjoints;
    for (std::size_t side = 0; side < 2; ++side) adjoints.pieces.at(side).resize(slopes_.cubics[span].at(side).size());
    for (const PlacedTable& placed : sums.tables) {
      if (slopes_.table.slices()[placed.number].span == span) add_slice(placed, sums, adjoints);
    }
    return adjoints;
  }

  void add_slice(const PlacedTable& placed, const TableSlopes::Sums& sums, SpanAdjoints& adjoints) const {
    SliceAdjoints& own = adjoints.slices.emplace_back(SliceAdjoints{placed.number});
    const NodeAdjoints of_nodes = node_adjoints(placed, sums);
    for (u32 node = 0; node < nodes; ++node) {
      const Binned& adjoint = of_nodes.at(node);
      if (adjoint == Binned()) continue;
      const auto& [readings, forward, owed] = slopes_.of_nodes[std::size_t{placed.number} * nodes + node];
      for (std::size_t side = 0; side < 2; ++side) {
        const auto& [piece, weights] = readings.at(side);
        PieceAdjoints& sums_of_piece = adjoints.pieces.at(side)[piece];
        sums_of_piece.piece = piece;
        for (std::size_t k = 0; k < weights.size(); ++k)
          add_times(sums_of_piece.adjoints.at(k), weights.at(k), adjoint);
      }
      add_times(own.forward, forward, adjoint);
      add_times(own.owed, owed, adjoint);
    }
  }

  const SurfaceSlopes& slopes_;
  std::vector<SpanAdjoints> spans_;
};

std::unique_ptr<TableAdjoints> SurfaceSlopes::adjoints(const Sums& sums) const {
  return std::make_unique<SurfaceAdjoints>(*this, sums);
}

}  // namespace

std::vector<SpanCubics> moved_cubics(const LocalVolTable& table, const DupireVol& dupire, const DupireVol& perturbed) {
  std::vector<SpanCubics> cubics(spans_reached(table));
  for (std::size_t i = 0; i < cubics.size() && &perturbed != &dupire; ++i) {
    for (std::size_t side = 0; side < 2; ++side) {
      const Smile& before = *smiles_of(dupire.surface.spans[i]).at(side);
      const Smile& after = *smiles_of(perturbed.surface.spans[i]).at(side);
      if (after.knots() != before.knots()) cubics[i].at(side) = cubics_of(after, before);
    }
  }
  return cubics;
}

std::unique_ptr<TableSlopes> surface_slopes(const LocalVolTable& table, const DupireVol& dupire,
                                            const InParallel& in_parallel) {
  return std::make_unique<SurfaceSlopes>(table, dupire, in_parallel);
}

}  // namespace lockstep
