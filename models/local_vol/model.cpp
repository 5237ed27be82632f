// The numbers of local-vol steps, and the way back from their tables.
#include "models/local_vol/model.hpp"

#include "models/local_vol/knot_adjoints.hpp"

namespace lockstep {
namespace {

class FittedVolAdjoints final : public TableAdjoints {
 public:
  FittedVolAdjoints(const LocalVolTable& table, const FittedVol& fitted, const TableSlopes::Sums& sums)
      : knots_(table, fitted) {
    for (const PlacedTable& placed : sums.tables) knots_.of_slice(placed.number) = node_adjoints(placed, sums);
  }

  void add_along(const Diffusion& perturbed, ChainRule& chain) const override {
    knots_.add_along(static_cast<const LocalVolModel&>(perturbed).table, chain);
  }
  std::vector<Binned> by_knots() const override { return knots_.by_knots(); }

 private:
  KnotAdjoints knots_;
};

// The way from the nodes to the knots is too short to be worth sharing.
class FittedVolSlopes final : public TableSlopes {
 public:
  FittedVolSlopes(const LocalVolTable& table, const FittedVol& fitted) : table_(table), fitted_(fitted) {}

  std::unique_ptr<TableAdjoints> adjoints(const Sums& sums) const override {
    return std::make_unique<FittedVolAdjoints>(table_, fitted_, sums);
  }

 private:
  const LocalVolTable& table_;
  const FittedVol& fitted_;
};

}  // namespace

LocalVolModel::LocalVolModel(const LocalVol& /*keys*/, CheckedQuotes quotes)
    : fitted(std::move(quotes.fitted_vol)),
      dupire(fitted ? nullptr : std::make_shared<const DupireVol>(std::move(quotes.surface))),
      table(fitted ? std::shared_ptr<const LocalVolFunction>(fitted) : dupire) {}

void LocalVolModel::write_steps(const StepWriter& writer) const {
  u32 index = 0;
  for (std::size_t i = 0; i < writer.size(); ++i) {
    index = table.slice_at((writer.edges[i] + writer.edges[i + 1]) / 2, index);
    const VolSlice& slice = table.slices()[index];
    writer.steps.put(
        i, Step{.carry = writer.carries[i],
                .offset = slice.offset - slice.scale * writer.carry_until(writer.edges[i]),
                .scale = slice.scale,
                .root_time = sqrt(writer.length(i)),
                .bend = writer.length(i) * slice.scale,
                .table = table.cells() ? writer.tables->place(index, table.cells(), LocalVolTable::slice_numbers) : 0});
  }
}

void LocalVolModel::outline_on(const Diffusion& base) {
  const auto& other = static_cast<const LocalVolModel&>(base);
  table.outline_on(other.table);
  if (dupire)
    moved_smiles = std::make_shared<const std::vector<SpanCubics>>(moved_cubics(other.table, *other.dupire, *dupire));
}

std::unique_ptr<TableSlopes> LocalVolModel::table_slopes(const InParallel& in_parallel) const {
  return dupire ? surface_slopes(table, *dupire, in_parallel) : std::make_unique<FittedVolSlopes>(table, *fitted);
}

}  // namespace lockstep
