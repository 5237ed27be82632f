// A line for each set, and then each one's profile, Greeks and trades.
#include "engine/write/exposure_table.hpp"

#include "engine/write/table_cells.hpp"

namespace lockstep {
namespace {

// In brief tables.
constexpr std::size_t listed_sets = 16;
constexpr std::size_t detailed_sets = 3;
constexpr std::size_t listed_dates = 20;
constexpr std::size_t listed_shares = 10;

std::string sets_table(const std::vector<const Exposure*>& sets, std::size_t dropped, const std::string& currency) {
  std::vector<TableLine> lines = {{"netting set", "trades", in_currency("value", currency), "CVA", "std error", "DVA",
                                   "std error", "EEPE", "std error"}};
  for (const Exposure* set : sets) {
    if (set->status == Status::error) {
      lines.push_back({set->id, "error"});
      continue;
    }
    TableLine& line =
        lines.emplace_back(TableLine{set->id, std::to_string(set->trades.size()), amount_text(set->value)});
    for (const Figure& figure : {set->cva, set->dva, set->eepe})
      line.insert(line.end(), {amount_text(figure), error_text(figure)});
  }
  return finished(lines, dropped, "netting sets");
}

// A column has the decimals that its largest error asks for.
std::string profile_table(const Exposure& set, bool is_brief) {
  const auto figures_of = [](const ExposurePoint& point) {
    std::vector<Figure> figures = {point.ee, point.ene};
    figures.insert(figures.end(), point.pfe.begin(), point.pfe.end());
    return figures;
  };
  std::vector<TableLine> lines = {{set.id, "EE", "ENE"}};
  for (const double quantile : set.quantiles) lines[0].push_back("PFE " + confidence_text(quantile));
  std::vector<double> errors(lines[0].size() - 1);
  for (const ExposurePoint& point : set.profile) {
    std::ranges::transform(figures_of(point), errors, errors.begin(),
                           [](const Figure& figure, double most) { return std::max(figure.std_error, most); });
  }
  std::size_t end = set.profile.size();
  while (is_brief && end > 1 && set.profile[end - 1].ee.value == 0 && set.profile[end - 1].ene.value == 0) --end;
  const std::size_t stride = is_brief ? (end - 1) / listed_dates + 1 : 1;
  for (std::size_t date = stride - 1; date < end; date += stride) {
    const ExposurePoint& point = set.profile[date];
    TableLine& line = lines.emplace_back(TableLine{when_text(point)});
    for (const Figure& figure : figures_of(point)) line.push_back(amount_text({figure.value, errors[line.size() - 1]}));
  }
  const std::size_t dropped = set.profile.size() + 1 - lines.size();
  TableLine& last = lines.emplace_back(TableLine{"largest std error"});
  for (const double error : errors) last.push_back(error_text({0, error}));
  return finished(lines, dropped, "dates");
}

std::string cva_greeks_table(const Exposure& set) {
  std::vector<TableLine> lines = {{set.id + "'s CVA", "input", "value", "std error"}};
  for (const Sensitivity& greek : set.greeks) {
    const Figure figure = {greek.value, greek.std_error};
    lines.push_back({label_of(greek), greek.input, amount_text(figure), error_text(figure)});
  }
  return finished(lines);
}

std::string shares_table(const Exposure& set, bool is_brief) {
  std::vector<const NettedTrade*> trades = pointers_to(set.trades);
  const std::size_t dropped = keep_largest(trades, is_brief ? listed_shares : trades.size(),
                                           [](const NettedTrade* trade) { return std::abs(trade->cva.value); });
  std::vector<TableLine> lines = {{"trade in " + set.id, "share of CVA", "std error", "valued by"}};
  for (const NettedTrade* trade : trades) {
    lines.push_back({trade->id, amount_text(trade->cva), error_text(trade->cva),
                     trade->fit ? fmt::format("regression, to {:.1f}%", 100 * trade->fit->share) : "formula"});
  }
  return finished(lines, dropped, "trades");
}

std::string notes_of(const Exposure& set) {
  std::string notes;
  if (set.status == Status::error) notes = fmt::format("error: {}: {}\n", printable(set.id), message(set.faults));
  for (const std::string& warning : set.warnings)
    notes += fmt::format("warning: {}: {}\n", printable(set.id), printable(warning));
  return notes;
}

}  // namespace

void write_exposure_tables(const Results& results, bool is_brief, const TextSink& sink) {
  std::vector<const Exposure*> sets = pointers_to(results.netting_sets);
  const std::size_t dropped = keep_largest(sets, is_brief ? listed_sets : sets.size(), [](const Exposure* set) {
    return set->status == Status::error ? HUGE_VAL : set->cva.value;
  });
  sink(sets_table(sets, dropped, results.reporting_currency));
  std::string notes;
  for (const Exposure* set : sets) notes += notes_of(*set);
  std::erase_if(sets, [](const Exposure* set) { return set->status == Status::error; });
  const std::size_t plain =
      keep_largest(sets, is_brief ? detailed_sets : sets.size(), [](const Exposure* set) { return set->cva.value; });
  for (const Exposure* set : sets)
    sink(profile_table(*set, is_brief) + cva_greeks_table(*set) + shares_table(*set, is_brief));
  if (plain + dropped > 0) sink("--all gives the profile of every netting set.\n\n");
  sink(notes.empty() ? "" : notes + '\n');
}

}  // namespace lockstep
