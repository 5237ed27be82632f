// The groups, and their sums.
#include "engine/analyses/totals.hpp"

#include "engine/analyses/figures.hpp"
#include "engine/analyses/value_at_risk.hpp"

namespace lockstep {

std::shared_ptr<const Pnl> PnlChanges::figures() const {
  const auto pnl = std::make_shared<Pnl>(Pnl{.paid = paid});
  auto next = changes.begin();
  each_pnl_figure(*pnl, [&](const char*, Figure& figure) {
    if (next != changes.end()) figure = next++->of_sum();
  });
  return pnl;
}

Totals::Totals(const Book& book) : book_(book), groups_of_(book.trades.size(), {0}) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<std::size_t>> members;
  for (std::size_t i = 0; i < book.trades.size(); ++i) {
    for (const auto& [tag, value] : book.tags_of(i)) members[{tag, value}].push_back(i);
  }
  add_group("", "");
  for (const auto& [name, trades] : members) {
    for (const std::size_t trade : trades) groups_of_[trade].push_back(static_cast<u32>(groups_.size()));
    add_group(name.first, name.second);
  }
}

void Totals::add_group(std::string_view tag, std::string_view value) {
  const Sum empty = {{.tag = std::string(tag), .tag_value = std::string(value)}};
  Group& group = groups_.emplace_back(Group{std::vector(1 + book_.scenarios.size(), empty)});
  for (std::size_t k = 0; k < book_.scenarios.size(); ++k) group.sums[k + 1].total.scenario = book_.scenarios[k].name;
}

void Totals::Sum::add(const Row& row) {
  ++total.trades;
  if (row.status == Status::error) return void(++total.failed);
  total.value.value += row.price;
  total.value.std_error += row.std_error;
  if (row.paid) total.paid = total.paid.value_or(0) + *row.paid;
  total.lacking_greeks += row.lacks_greeks ? 1 : 0;
  for (const Sensitivity& greek : row.greeks) {
    const auto [found, is_new] =
        positions.try_emplace(static_cast<char>(greek.greek) + greek.input, total.greeks.size());
    if (is_new) {
      total.greeks.push_back(greek);
    } else {
      total.greeks[found->second].value += greek.value;
      total.greeks[found->second].std_error += greek.std_error;
    }
  }
}

void Totals::add_base(std::size_t trade, const Row& row) {
  for (const u32 group : groups_of_[trade]) groups_[group].sums.front().add(row);
}

void Totals::add(std::size_t trade, std::size_t scenario, const Row& row, const ValueChange& change) {
  for (const u32 group : groups_of_[trade]) {
    Sum& sum = groups_[group].sums[scenario + 1];
    sum.add(row);
    sum.change.add(change);
  }
}

void Totals::add_pnl(std::size_t trade, const PnlChanges* pnl) {
  for (const u32 index : groups_of_[trade]) {
    Group& group = groups_[index];
    if (pnl == nullptr) {
      ++group.sums.front().total.lacking_pnl;
      continue;
    }
    group.pnl.changes.resize(pnl->changes.size());
    for (std::size_t i = 0; i < pnl->changes.size(); ++i) group.pnl.changes[i].add(pnl->changes[i]);
    group.pnl.paid += pnl->paid;
  }
}

void Totals::finish(Group& group, Results& results) const {
  Total& base = group.sums.front().total;
  if (book_.later) base.pnl = group.pnl.figures();
  std::vector<ValueChange> changes;
  for (Sum& sum : std::span(group.sums).subspan(1))
    sum.total.change = changes.emplace_back(std::move(sum.change)).of_sum();
  if (results.var && std::ranges::all_of(group.sums, [](const Sum& sum) { return sum.total.failed == 0; }))
    base.var = var_levels(changes, book_);
  for (Sum& sum : group.sums) {
    std::ranges::stable_sort(sum.total.greeks, {}, &Sensitivity::greek);
    results.totals.push_back(std::move(sum.total));
  }
  group = {};
}

void Totals::finish(Results& results) && {
  for (Group& group : groups_) finish(group, results);
  if (!results.var || !results.var->faults.empty()) return;
  results.var->levels = results.totals.front().var;
  for (const Total& total : std::span(results.totals).subspan(1, book_.scenarios.size())) {
    results.var->scenarios.push_back(total.scenario);
    results.var->changes.push_back(*total.change);
  }
}

}  // namespace lockstep
