// The profiles of callable notes against a nested simulation that shares nothing with the engine. A note's notional
// would hide an error in the rest, so each is also tested without it.
#include <fmt/ranges.h>

#include <boost/math/special_functions/erf.hpp>
#include <map>
#include <random>

#include "tests/support/closed_forms.hpp"
#include "tests/support/netting.hpp"

namespace lockstep::test {
namespace {

constexpr int note_quarters = 8;
constexpr int first_call = 3;
constexpr double quarterly_coupon = 2.5;
constexpr std::array nested_times = {0.125, 0.625, 0.875, 1.375, 1.875};
constexpr const char* note_terms =
    "type: autocallable, netting_set: S, initial: 100, notional: 100, expiry: 2, observations: {count: 8}, first_call: "
    "3";

struct NotePath {
  double level = 1;
  int missed = 0;
  bool is_knocked_in = false, is_called = false;
};

// Each of these gives what is paid at the end of a quarter.
struct AutocallableNote {
  double notional;

  double operator()(int quarter, NotePath& path) const {
    path.is_knocked_in = path.is_knocked_in || path.level <= 0.7;
    const double coupons = path.level >= 0.8 ? quarterly_coupon * (1 + path.missed) : 0;
    path.missed = coupons == 0 ? path.missed + 1 : 0;
    path.is_called = quarter == note_quarters || (quarter >= first_call && path.level >= 1.05);
    const double loss = quarter == note_quarters && path.is_knocked_in ? 100 * std::max(1 - path.level, 0.0) : 0;
    return coupons + (path.is_called ? notional - loss : 0);
  }
};

// The issuer ends it where going on is worth more than the notional, which a grid finds.
class IssuerNote {
 public:
  explicit IssuerNote(double repaid) : notional(repaid), calls_above_(note_quarters + 1, HUGE_VAL) {
    constexpr int middle = 800, reach = 300;
    constexpr double spacing = 0.0025;
    const auto level_at = [](int node) { return std::exp((node - middle) * spacing); };
    const auto below = [](double move) { return phi((move * spacing - flat.drift() / 4) / (flat.vol / 2)); };
    std::vector<double> after(2 * middle + 1, notional);
    for (int quarter = note_quarters; quarter > first_call; --quarter) {
      for (int node = 0; node <= 2 * middle; ++node) after[node] += payment(quarter, level_at(node));
      std::vector<double> before(after.size());
      for (int move = -reach; move <= reach; ++move) {
        const double weight = flat.discount(0.25) * (below(move + 0.5) - below(move - 0.5));
        for (int node = 0; node <= 2 * middle; ++node)
          before[node] += weight * after[std::clamp(node + move, 0, 2 * middle)];
      }
      for (int node = 2 * middle; node >= 0; --node) {
        if (before[node] > notional) calls_above_[quarter - 1] = level_at(node);
        after[node] = std::min(before[node], notional);
      }
    }
  }

  double operator()(int quarter, NotePath& path) const {
    path.is_called = quarter == note_quarters || path.level >= calls_above_[quarter];
    return payment(quarter, path.level) + (path.is_called ? notional : 0);
  }

  double notional;

 private:
  static double payment(int quarter, double level) {
    return (level >= 0.8 ? quarterly_coupon : 0) - (quarter == note_quarters && level <= 0.7 ? 100 * (1 - level) : 0);
  }

  std::vector<double> calls_above_;
};

// A Latin hypercube of each path's growth over some periods.
std::vector<std::vector<double>> growths_over(const std::vector<double>& periods, int paths, std::mt19937& random) {
  std::vector<std::vector<double>> growths;
  for (const double period : periods) {
    std::vector<double>& own = growths.emplace_back();
    for (int i = 0; i < paths; ++i) {
      const double normal = std::numbers::sqrt2 * boost::math::erf_inv((2 * i + 1.0) / paths - 1);
      own.push_back(std::exp(flat.drift() * period + flat.vol * std::sqrt(period) * normal));
    }
    std::shuffle(own.begin(), own.end(), random);
  }
  return growths;
}

// On each outer path, in order. The inner paths start from a ladder of levels for each state that an outer path is in.
template <class Note>
std::vector<double> nested_values(const Note& note, double time) {
  constexpr int outer_paths = 100'000, inner_paths = 20'000;
  constexpr double rung = 0.025;
  const int past = static_cast<int>(4 * time);
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same paths every time
  std::vector<double> periods(past + 1, 0.25);
  periods.back() = time - past / 4.0;
  const auto outer = growths_over(periods, outer_paths, random);
  periods.assign(note_quarters - past, 0.25);
  periods.front() = (past + 1) / 4.0 - time;
  const auto inner = growths_over(periods, inner_paths, random);

  const double quarter_discount = flat.discount(0.25);
  std::map<std::tuple<int, int, bool>, double> known;
  const auto value_at = [&](int step, NotePath start) {
    const auto [found, is_new] = known.try_emplace({step, start.missed, start.is_knocked_in});
    start.level = std::exp(step * rung);
    for (int i = 0; is_new && i < inner_paths; ++i) {
      double weight = 1.0 / inner_paths;
      NotePath path = start;
      for (int k = 0; !path.is_called; ++k, weight *= quarter_discount) {
        path.level *= inner[k][i];
        found->second += weight * note(past + 1 + k, path);
      }
    }
    return flat.discount(periods.front()) * found->second;
  };
  std::vector<double> values(outer_paths);
  for (int i = 0; i < outer_paths; ++i) {
    NotePath path;
    for (int k = 0; k <= past && !path.is_called; ++k) {
      path.level *= outer[k][i];
      if (k < past) note(k + 1, path);
    }
    const double place = std::log(path.level) / rung;
    const int step = static_cast<int>(std::floor(place));
    values[i] = path.is_called ? 0 : std::lerp(value_at(step, path), value_at(step + 1, path), place - step);
  }
  std::ranges::sort(values);
  return values;
}

// Without a notional the exposure dwindles to almost nothing, so a miss is then a share of the profile's peak.
template <class Note>
void expect_nested_profile(const std::string& trades, const Note& note) {
  const Exposure set =
      set_of(one_asset_job(trades) + exposure_keys(fmt::format("{}", nested_times), ", quantiles: [95%, 99%]"),
             {.paths = 524'288});
  std::array<std::vector<double>, 4> found, nested;  // EE, ENE and the two PFEs
  for (const ExposurePoint& point : set.profile) {
    const std::vector<double> values = nested_values(note, point.time);
    const auto paths = static_cast<double>(values.size());
    for (const int k : {0, 1}) {
      found.at(k).push_back(k == 0 ? point.ee.value : point.ene.value);
      double& mean = nested.at(k).emplace_back();
      for (const double value : values) mean += std::max(k == 0 ? value : -value, 0.0) / paths;
      found.at(2 + k).push_back(point.pfe[k].value);
      nested.at(2 + k).push_back(std::max(values[static_cast<std::size_t>(set.quantiles[k] * paths)], 0.0));
    }
  }
  std::array<double, 4> worst = {};
  for (std::size_t k = 0; k < worst.size(); ++k) {
    for (std::size_t date = 0; date < nested_times.size(); ++date) {
      const double scale = note.notional != 0 ? nested.at(k)[date] : std::ranges::max(nested.at(k));
      worst.at(k) =
          std::max(worst.at(k), 100 * std::abs(found.at(k)[date] - nested.at(k)[date]) / std::max(scale, 1e-9));
    }
  }
  fmt::print("the largest misses of EE, ENE and PFE, in percent: {:.2f}\n", fmt::join(worst, ", "));
  EXPECT_THAT(worst, testing::Pointwise(testing::Lt(), {3, 3, 6, 6}));
}

TEST(NestedSimulation, Autocallable) {
  const std::string note = fmt::format(
      "{{{}, autocall_level: 105%, coupon: 2.5%, coupon_level: 80%, memory: true, knock_in: {{level: 70%, monitoring: "
      "{{count: 8}}}}}}",
      note_terms);
  expect_nested_profile(note, AutocallableNote{100});
  expect_nested_profile(
      fmt::format("{}, {{{}, autocall_level: 105%, coupon: 0, coupon_level: 1, quantity: -1}}", note, note_terms),
      AutocallableNote{0});
}

TEST(NestedSimulation, IssuerCallableNote) {
  expect_nested_profile(
      fmt::format("{{{}, issuer_call: true, coupon: 2.5%, coupon_level: 80%, knock_in: {{level: 70%}}}}", note_terms),
      IssuerNote(100));
  expect_nested_profile(R"y({type: script, netting_set: S, events: [
      {at: {count: 8, end: 2}, do: "if spot() >= 80 then pay 2.5 end"},
      {at: [0.75, 1, 1.25, 1.5, 1.75], do: issuer may pay 0},
      {at: 2, do: "if spot() <= 70 then pay spot() - 100 end"}]})y",
                        IssuerNote(0));
}

}  // namespace
}  // namespace lockstep::test
