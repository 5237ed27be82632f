// The text that is hashed.
#include "engine/analyses/digest.hpp"

#include <fmt/compile.h>

#include <bit>

#include "engine/analyses/figures.hpp"
#include "engine/base/sha256.hpp"
#include "numerics/format.hpp"

namespace lockstep {
namespace {

// Spelling them takes far longer than hashing them, and so is shared among the threads.
constexpr std::size_t rows_at_once = 4096;
constexpr std::size_t run_rows = 64;

class HashedFigures final : public FigureVisitor {
 public:
  explicit HashedFigures(std::string& text) : text_(text) {}

  // A count repeats a setting of the job.
  void count(const char* /*name*/, std::uint64_t /*count*/) override {}
  void label(const char* name, const std::string& text) override {
    text_ += fmt::format("{} {}:{}\n", name, text.size(), text);
  }
  void amount(const char* name, double amount) override { add(name, amount, 0); }
  void estimate(const char* name, const Figure& figure) override { add(name, figure.value, figure.std_error); }
  void greeks(std::span<const Sensitivity> greeks) override {
    for (const Sensitivity& greek : greeks)
      add(fmt::format(FMT_COMPILE("{} {}"), to_string(greek.greek), greek.input), greek.value, greek.std_error);
  }
  void chances(const char* name, std::span<const Chance> chances) override {
    for (const Chance& chance : chances) add(name, chance.time, chance.probability);
  }

  void tags(const Tags& tags) override {
    for (const auto& [tag, value] : tags) {
      label("tag", tag);
      label("value", value);
    }
  }

 private:
  void add(std::string_view name, double a, double b) {
    text_ += fmt::format(FMT_COMPILE("{}:{} {:016x} {:016x}\n"), name.size(), name, std::bit_cast<u64>(a),
                         std::bit_cast<u64>(b));
  }

  std::string& text_;
};

std::string hashed_text(const Row& row) {
  std::string text =
      fmt::format("{}:{} {}:{} {} {:016x} {:016x} {}\n", row.id.size(), row.id, row.scenario.size(), row.scenario,
                  to_string(row.status), std::bit_cast<u64>(row.price), std::bit_cast<u64>(row.std_error), row.paths);
  each_figure(row, HashedFigures(text));
  return text;
}

std::string hashed_text(const Total& total) {
  std::string text;
  HashedFigures figures(text);
  for (const std::string* name : {&total.tag, &total.tag_value, &total.scenario}) figures.label("total", *name);
  figures.estimate("value", total.value);
  each_figure(total, HashedFigures(text));
  for (const auto& [confidence, var, es, scenario] : total.var) {
    figures.amount("confidence", confidence);
    figures.estimate("var", var);
    figures.estimate("es", es);
    figures.label("scenario", scenario);
  }
  return text;
}

std::string hashed_text(const Exposure& set) {
  std::string text;
  HashedFigures figures(text);
  const auto estimate = std::bind_front(&HashedFigures::estimate, &figures);
  figures.label("netting_set", set.id);
  figures.label("status", std::string(to_string(set.status)));
  each_set_figure(set, estimate);
  figures.greeks(set.greeks);
  for (const ExposurePoint& point : set.profile) {
    figures.amount("time", point.time);
    each_mean(point, estimate);
    for (const Figure& pfe : point.pfe) estimate("pfe", pfe);
  }
  for (const NettedTrade& trade : set.trades) {
    estimate("cva", trade.cva);
    if (trade.fit) figures.amount("fit", trade.fit->error);
  }
  return text;
}

}  // namespace

// Without VaR or P&L, the totals are left out: the rows are all there, and cover them.
std::string digest(const Results& results, Runner& runner) {
  return sha256_of_pieces([&](const AddBytes& add) {
    std::vector<std::string> texts;
    for (std::span<const Row> left = results.rows; !left.empty(); left = left.subspan(texts.size())) {
      texts.resize(std::min(left.size(), rows_at_once));
      const auto spell = [&](std::size_t run) {
        for (std::size_t i = run * run_rows; i < std::min((run + 1) * run_rows, texts.size()); ++i)
          texts[i] = hashed_text(left[i]);
      };
      runner.threads().for_each(divide_up(texts.size(), run_rows), spell, runner.progress());
      std::ranges::for_each(texts, add);
    }
    for (const Exposure& set : results.netting_sets) add(hashed_text(set));
    if (!results.var && !results.totals.front().pnl) return;
    for (const Total& total : results.totals) add(hashed_text(total));
  });
}

}  // namespace lockstep
