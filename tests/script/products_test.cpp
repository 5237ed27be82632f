// Products of one's own, and the library of them against a plain simulation that shares nothing with the engine.
#include <fmt/ranges.h>

#include <random>
#include <set>

#include "engine/cuda/source.hpp"
#include "engine/run/walked_trade.hpp"
#include "tests/support/closed_forms.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

constexpr int periods = 6;  // of a quarter each
using Prices = std::array<double, periods + 1>;

// Three independent assets, from the trade's start on.
struct PlainPath {
  std::array<Prices, 3> prices;
  double start;

  double at(int i) const { return prices[0].at(i); }
  double time(int i) const { return start + 0.25 * i; }
  double paid(int i, double amount) const { return time(i) < 0 ? 0 : flat.discount(time(i)) * amount; }
  double square(int i) const { return std::pow(std::log(at(i) / at(i - 1)), 2); }
};

constexpr std::array<std::array<double, 3>, 3> fixings = {{{98, 103, 94}, {101, 109, 104}, {97, 90, 99}}};

double accumulator(const PlainPath& path) {
  double value = 0;
  for (int i = 1; i <= periods && path.at(i) < 112; ++i)
    value += path.paid(i, (path.at(i) < 95 ? 20 : 10) * (path.at(i) - 95));
  return value;
}

double tarf(const PlainPath& path) {
  double value = 0;
  double left = 20;
  for (int i = 1; i <= periods && left > 0; ++i) {
    const double gain = path.at(i) - 95;
    value += path.paid(i, gain < 0 ? 2 * gain : std::min(gain, left));
    left -= std::max(gain, 0.0);
  }
  return value;
}

double range_accrual(const PlainPath& path) {
  double value = path.paid(periods, 100);
  for (int i = 1; i <= periods; ++i)
    value += path.at(i) >= 95 && path.at(i) <= 115 ? path.paid(i <= 3 ? 3 : 6, 9.0 / 3) : 0;
  return value;
}

double snowball(const PlainPath& path) {
  bool knocked_in = false;
  for (int i = 1; i <= periods; ++i) {
    knocked_in = knocked_in || path.at(i) <= 0.85 * path.at(0);
    if (i % 2 == 0 && path.at(i) >= path.at(0)) return path.paid(i, 20 * 0.25 * i);
  }
  return path.paid(periods, knocked_in ? 100 * (path.at(periods) / path.at(0) - 1) : 30);
}

double capped_vol_swap(const PlainPath& path) {
  double squares = 0;
  for (int i = 1; i <= periods; ++i) squares += path.square(i);
  return path.paid(periods, 100 * (std::min(std::sqrt(4 * squares / periods), 0.28) - 0.2));
}

double corridor_variance(const PlainPath& path) {
  double sum = 0;
  for (int i = 1; i <= periods; ++i)
    sum += path.at(i - 1) >= 95 && path.at(i - 1) <= 120 ? 4 * path.square(i) - 0.04 : 0;
  return path.paid(periods, 100 * sum / periods);
}

// By the density of paths that stay below the barrier, so it needs only the first price.
double shark_fin(const PlainPath& path) {
  const auto excess = [&](double price) { return 100 * std::max(price / path.at(0) - 1, 0.0) - 3; };
  return path.paid(periods, 103) + flat.knock_out(10, 1.3 * path.at(0), path.time(periods), excess);
}

double himalaya(const PlainPath& path) {
  std::set<std::size_t> left = {0, 1, 2};
  double locked = 0;
  for (const int i : {2, 4, 6}) {
    const auto growth = [&](std::size_t asset) { return path.prices.at(asset).at(i) / path.prices.at(asset)[0]; };
    const std::size_t best = *std::ranges::max_element(left, {}, growth);
    locked += growth(best) - 1;
    left.erase(best);
  }
  return path.paid(periods, 100 * std::max(locked / 3, 0.0));
}

double napoleon(const PlainPath& path) {
  const auto coupon = [&](int end) {
    double worst = 1e9;
    for (int i = end - 2; i <= end; ++i) worst = std::min(worst, path.at(i) / path.at(i - 1) - 1);
    return path.paid(end, 100 * std::max(0.15 + worst, 0.01));
  };
  return coupon(3) + coupon(6);
}

Figure plain_value(double (*payoff)(const PlainPath&), double start, int paths) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  PlainPath path = {{}, start};
  double sum = 0;
  double squares = 0;
  for (int n = 0; n < paths; ++n) {
    for (std::size_t asset = 0; asset < 3; ++asset) {
      double price = 100;
      for (int i = 0; i <= periods; ++i) {
        const double step = std::clamp(path.time(i), 0.0, 0.25);
        price *= std::exp(flat.drift() * step + flat.vol * std::sqrt(step) * normal(random));
        path.prices.at(asset).at(i) = path.time(i) < 0 ? fixings.at(asset).at(i) : price;
      }
    }
    const double value = payoff(path);
    sum += value;
    squares += value * value;
  }
  return {sum / paths, std::sqrt(std::max(squares / paths - sum * sum / paths / paths, 0.0) / paths)};
}

std::string library_job(const char* name, const char* terms, double start) {
  std::vector<std::string> assets;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto [a, b, c] = fixings.at(i);
    assets.push_back(fmt::format("{}: {{spot: 100, {}, fixings: {{-0.625: {}, -0.375: {}, -0.125: {}}}}}", "ABC"[i],
                                 flat_asset, a, b, c));
  }
  return fmt::format(
      "market: {{rate: 5%, correlation: 0, assets: {{{}}}}}\nproducts: {}\n"
      "instruments: [{{type: {}, underlying: A, start: {}, expiry: {}, {}}}]",
      fmt::join(assets, ", "), source_file(fmt::format("configs/products/{}.yaml", name)).string(), name, start,
      start + 1.5, terms);
}

TEST(Products, EachOfTheLibraryHasItsPlainValueNewAndInMidLife) {
  const std::vector<std::tuple<const char*, double (*)(const PlainPath&), const char*>> library = {
      {"accumulator", accumulator, "fixings: {count: 6}, strike: 95, knock_out: 112, shares: 10"},
      {"tarf", tarf, "fixings: {count: 6}, strike: 95, target: 20"},
      {"range_accrual", range_accrual,
       "fixings: {count: 6}, coupon_dates: {count: 2}, lower: 95, upper: 115, coupon: 9%"},
      {"snowball", snowball, "observations: {count: 3}, monitoring: {count: 6}, coupon: 20%, knock_in: 85%"},
      {"capped_vol_swap", capped_vol_swap,
       "fixings: {count: 6}, strike: 20%, notional: 100, cap: 1.4, annualisation: 4"},
      {"corridor_variance", corridor_variance,
       "fixings: {count: 6}, lower: 95, upper: 120, strike: 20%, notional: 100, annualisation: 4"},
      {"shark_fin", shark_fin, "barrier: 130%, rebate: 3%"},
      {"himalaya", himalaya, "dates: {count: 3}, a: A, b: B, c: C"},
      {"napoleon", napoleon, "fixings: {count: 6}, coupon_dates: {count: 2}, coupon: 15%, floor: 1%"}};
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(source_file("configs/products")), {}), library.size());
  for (const auto& [name, payoff, terms] : library) {
    for (const double start : {0.0, -0.625}) {
      const Figure plain = plain_value(payoff, start, payoff == shark_fin ? 1 : 50'000);
      const Row row = rows_of(library_job(name, terms, start), {.paths = 200'000})[0];
      EXPECT_TRUE(is_worth(row, plain.value, std::max(plain.std_error, 0.02), 3 * plain.std_error))
          << name << " from " << start;
    }
  }
}

TEST(Products, ACouponPeriodWithNoFixingFailsItsRow) {
  const std::string job = library_job("napoleon", "fixings: {count: 2}, coupon_dates: {count: 4}, coupon: 15%", 0);
  EXPECT_EQ(rows_of(job, {.paths = 100})[0].status, Status::error);
}

constexpr const char* strip = R"(market: {rate: 0, assets: {A: {spot: 100, model: {type: black_scholes, vol: 0}}}}
products:
  strip:
    parameters: {K: number, dates: schedule, sizes: numbers, until: 10Y, on: true, so_far: 0}
    state: {count: so_far}
    events:
      - at: dates
        with: {size: sizes}
        do: count += 1; if on and time < until then pay size * (spot() - K) + count / 10 end
instruments:
)";

TEST(Products, ATradeGivesItsParametersAsKeys) {
  const std::vector<Row> rows = rows_of(std::string(strip) + R"(
  - {type: strip, K: 90, dates: [1, 2], sizes: [1, 2]}
  - {type: Strip, k: 95, dates: {count: 4}, expiry: 2, sizes: 1, until: 15M, so_far: 10}
  - {type: strip, K: 90, dates: 1, sizes: 1, on: false})",
                                        {.paths = 2});
  EXPECT_NEAR(rows[0].price, 30.3, 1e-12);
  EXPECT_NEAR(rows[1].price, 12.3, 1e-12);
  EXPECT_EQ(rows[2].price, 0);
}

TEST(Products, AFaultStandsInTheTradeOrInTheProduct) {
  const auto faults = [](const char* trade) { return faults_of(fmt::format("{}  - {{{}}}", strip, trade)); };
  EXPECT_THAT(faults("type: strip, dates: 1, sizes: 1"), HasSubstr("instruments[0].k: is required"));
  EXPECT_THAT(faults("type: strip, K: 1, dates: 1, sizes: 1, untill: 1"), HasSubstr("until"));
  EXPECT_THAT(faults("type: strap"), HasSubstr("strip"));
  EXPECT_THAT(faults("type: strip, K: 1, dates: [1, 2], sizes: [1]"),
              testing::AllOf(HasSubstr(":8:"), HasSubstr("1 number for 2")));
  EXPECT_THAT(faults("type: strip, K: 1, dates: 1, sizes: 1, solve: {for: so_far, price: 1}"), HasSubstr("statements"));
  const auto defined = [](const char* product) {
    return faults_of(one_asset_job("{type: forward, strike: 1, expiry: 1}") + "\nproducts: " + product);
  };
  EXPECT_THAT(defined("{asian: {events: []}}"), HasSubstr("built-in"));
  EXPECT_THAT(defined("{p: {parameters: {x: number}, events: [{at: 1, do: pay 1}]}}"), HasSubstr("never used"));
  EXPECT_THAT(defined("{p: {parameters: {x: numbr}, events: [{at: 1, do: pay x}]}}"), HasSubstr("expected number"));
  EXPECT_THAT(defined("{p: {parameters: {x:\u00a01}, events: [{at: 1, do: pay x}]}}"), HasSubstr("no-break"));
}

TEST(Products, AThousandTradesShareAKernel) {
  std::string job = one_asset_job("");
  job = job.substr(0, job.find("instruments")) + "products: " + source_file("configs/products/tarf.yaml").string() +
        "\ninstruments:\n";
  for (int i = 0; i < 1000; ++i) {
    job += fmt::format(
        "- {{type: tarf, start: 0, expiry: {}, fixings: {{count: 12}}, strike: {}, target: {}, gearing: {}}}\n",
        1 + i / 500.0, 90 + i % 20, 10 + i % 7, 1 + i % 2);
  }
  const Job read = parse(job);
  std::set<std::string> kernels;
  for (const Group& group : group_trades(read.book()))
    kernels.insert(shape_key(plan_group(group, read.book()).batch()));
  EXPECT_EQ(kernels.size(), 1);
}

}  // namespace
}  // namespace lockstep::test
