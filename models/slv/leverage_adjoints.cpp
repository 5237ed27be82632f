// A knot moves the leverage directly, and also through the mean of the variance given the price, at that time and all
// later ones. That response is found by running a few of the particles again for each knot, each way.
#include "models/slv/leverage_adjoints.hpp"

#include "models/local_vol/knot_adjoints.hpp"
#include "models/slv/model.hpp"

namespace lockstep {
namespace {

constexpr u32 response_pairs = 1U << 13;

// In the log of a knot's vol, each way. Any move, however small, scatters the particles by about as much, so a
// difference's noise grows as the step shrinks.
constexpr double response_step = 0.25;

class LeverageSlopes final : public TableSlopes {
 public:
  // Of the log of the mean at each hat, from some slice on.
  struct Response {
    std::size_t span, knot, first_slice;
    std::vector<float> slopes = {};
  };

  LeverageSlopes(const LeverageTable& given, const InParallel& in_parallel) : table(given) {
    std::size_t spans = 0;
    for (std::size_t slice = 0; slice < table.slices().size(); ++slice) {
      const VolSlice& local = table.local_vol().slices()[table.slices()[slice].local];
      for (; spans <= table.fitted_vol().span_of(local); ++spans) {
        for (u32 knot = 0; knot < table.fitted_vol().spans[spans].knots.count; ++knot)
          responses.push_back({spans, knot, slice});
      }
    }
    in_parallel(responses.size(), [&](std::size_t i) { find(responses[i]); });
  }

  std::unique_ptr<TableAdjoints> adjoints(const Sums& sums) const override;

  const LeverageTable& table;
  std::vector<Response> responses;  // in the order of the knots

 private:
  SharedValues means_moved(const Response& response, double step) const {
    const auto moved = std::make_shared<FittedVol>(table.fitted_vol());
    moved->spans[response.span].log_vols[response.knot] += step;
    LocalVolTable vols(moved);
    vols.outline_on(table.local_vol());
    return table.means_under(vols, std::min(table.task().pairs, response_pairs));
  }

  void find(Response& response) const {
    const SharedValues up = means_moved(response, response_step);
    const SharedValues down = means_moved(response, -response_step);
    for (std::size_t first = response.first_slice * hat_numbers; first < up->size(); first += hat_numbers) {
      for (std::size_t i = first; i < first + hats; ++i)
        response.slopes.push_back(static_cast<float>(log((*up)[i] / (*down)[i]) / (2 * response_step)));
    }
  }
};

class LeverageAdjoints final : public TableAdjoints {
 public:
  LeverageAdjoints(const LeverageSlopes& slopes, const TableSlopes::Sums& sums)
      : slopes_(slopes),
        knots_(slopes.table.local_vol(), slopes.table.fitted_vol()),
        by_log_means_((sums.tables.back().number + std::size_t{1}) * hats) {
    for (const PlacedTable& placed : sums.tables) add_slice(placed.number, node_adjoints(placed, sums));
  }

  // When cash dividends change, the means are taken to keep to their moneyness, as the vols do.
  void add_along(const Diffusion& perturbed, ChainRule& chain) const override {
    const LocalVolTable& other = static_cast<const SlvModel&>(perturbed).table.local_vol();
    knots_.add_along(other, chain);
    for (const auto& [index, adjoints] : by_log_prices_) {
      const VolSlice& slice = slopes_.table.local_vol().slices()[index];
      const auto log_price = [&](const VolSlice& own, u32 node) {
        return log(slice.forward * exp(TableNode(own, node).moneyness) + slice.owed);
      };
      const VolSlice& moved = other.slices()[index];
      if (moved.forward == slice.forward && moved.owed == slice.owed) continue;
      for (u32 node = 0; node < TableNode::count; ++node)
        chain.add(log_price(slice, node), log_price(moved, node), adjoints.at(node));
    }
  }

  std::vector<Binned> by_knots() const override {
    std::vector<Binned> knots = knots_.by_knots();
    for (std::size_t knot = 0; knot < knots.size(); ++knot) {
      const LeverageSlopes::Response& response = slopes_.responses[knot];
      const std::size_t first = response.first_slice * hats;
      for (std::size_t i = first; i < by_log_means_.size(); ++i)
        add_times(knots[knot], response.slopes[i - first], by_log_means_[i]);
    }
    return knots;
  }

 private:
  void add_slice(std::size_t slice, const NodeAdjoints& adjoints) {
    const LeverageTable& table = slopes_.table;
    const ParticleStep& step = table.task().steps[slice];
    const double* const means = table.means(slice);
    NodeAdjoints& by_vols = knots_.of_slice(table.slices()[slice].local);
    NodeAdjoints& by_log_prices = by_log_prices_[table.slices()[slice].local];
    for (u32 node = 0; node < TableNode::count; ++node) {
      const NodeAmongHats place(step, node);
      const double mean = place.mean(means);
      add_times(by_vols.at(node), 1 / sqrt(mean), adjoints.at(node));
      const double by_mean = -leverage_at(step, table.task().vols.data(), means, node) / (2 * mean);
      for (const auto& [hat, share] : {std::pair(place.left, 1 - place.share), {place.left + 1, place.share}})
        add_times(by_log_means_[slice * hats + hat], by_mean * share * means[hat], adjoints.at(node));
      const double rise =
          NodeAmongHats(step, node + 1).mean(means) - NodeAmongHats(step, node > 0 ? node - 1 : 0).mean(means);
      add_times(by_log_prices.at(node), by_mean * rise * step.hat_scale / (2 * step.node_scale), adjoints.at(node));
    }
  }

  const LeverageSlopes& slopes_;
  KnotAdjoints knots_;
  std::vector<Binned> by_log_means_;           // by slice, then hat
  std::map<u32, NodeAdjoints> by_log_prices_;  // at which the nodes of the local vol's slices read their means
};

std::unique_ptr<TableAdjoints> LeverageSlopes::adjoints(const Sums& sums) const {
  return std::make_unique<LeverageAdjoints>(*this, sums);
}

}  // namespace

std::unique_ptr<TableSlopes> leverage_slopes(const LeverageTable& table, const InParallel& in_parallel) {
  return std::make_unique<LeverageSlopes>(table, in_parallel);
}

}  // namespace lockstep
