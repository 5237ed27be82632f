// The C interface gives what the C++ one does, and turns every failure into data.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <latch>
#include <sstream>
#include <thread>
#include <utility>

#include "lockstep/lockstep.h"
#include "lockstep/lockstep.hpp"

namespace lockstep {
namespace {

using testing::HasSubstr;

// Frees a handle. It converts to what a function reads, and out() is what a function fills.
template <class T, void (*free_handle)(T*)>
class Handle {
 public:
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { free_handle(handle_); }

  operator T*() const { return handle_; }
  T** out() {
    free_handle(handle_);
    return &handle_;
  }

 private:
  T* handle_ = nullptr;
};

using ResultsHandle = Handle<lockstep_results, lockstep_results_free>;

constexpr const char* book = R"(market: {rate: 3%, assets: {ACME: {spot: 100, model: {type: black_scholes, vol: 25%}}}}
simulation: {paths: 10000}
instruments:
  - {id: Nestlé, type: european, option: call, strike: 100, expiry: 1}
  - {id: bad, type: european, option: call, strike: ten, expiry: 1}
  - {id: old, type: european, option: call, strike: 100, expiry: -1}
  - {id: far, type: european, option: call, strike: 10000, expiry: 1}
)";

std::string asian(const char* paths) {
  return std::string("market: {rate: 3%, assets: {ACME: {spot: 100, model: {type: black_scholes, vol: 25%}}}}\n") +
         "instruments: [{type: asian, option: call, strike: 100, expiry: 1, fixings: {count: 252}}]\n" +
         "simulation: {paths: " + paths + "}";
}

class CInterface : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(lockstep_engine_create("cpu", 2, 0, engine.out(), error.out()), LOCKSTEP_OK);
    ASSERT_EQ(lockstep_control_create(control.out(), error.out()), LOCKSTEP_OK);
  }

  lockstep_status read(const std::string& text) {
    return lockstep_job_from_text(text.c_str(), "book.yaml", job.out(), error.out());
  }
  lockstep_status price(const lockstep_control* with = nullptr) {
    return lockstep_engine_price(engine, job, with, results.out(), error.out());
  }

  Handle<lockstep_engine, lockstep_engine_free> engine;
  Handle<lockstep_control, lockstep_control_free> control;
  Handle<lockstep_job, lockstep_job_free> job;
  Handle<lockstep_error, lockstep_error_free> error;
  ResultsHandle results;
};

TEST_F(CInterface, Calibrates) {
  const std::string text = R"(market:
  rate: 3%
  assets:
    ACME:
      spot: 100
      model: {type: merton, fit: all, jumps: {intensity: 0, mean: -0.1, vol: 0}}
      quotes: [{expiry: 1, strike: 90, vol: 30%}, {expiry: 1, strike: 110, vol: 20%}])";
  Handle<lockstep_calibration, lockstep_calibration_free> fits;
  ASSERT_EQ(read(text), LOCKSTEP_OK);
  ASSERT_EQ(lockstep_engine_calibrate(engine, job, nullptr, fits.out(), error.out()), LOCKSTEP_OK);
  std::istringstream stream(text);
  const std::string digest = Engine({.device = Device::cpu}).calibrate(read_job(stream, "book.yaml")).digest;
  EXPECT_EQ(lockstep_calibration_digest(fits), digest);
  EXPECT_THAT(lockstep_calibration_json(fits), HasSubstr(digest));
  EXPECT_NEAR(lockstep_fit_parameter(fits, "ACME", "vol"), 0.25, 1e-7);
  EXPECT_EQ(lockstep_fit_parameter(fits, "ACME", "jumps.mean"), -0.1);
  EXPECT_NEAR(lockstep_fit_rms_error(fits, "ACME"), 0.05, 1e-7);
  EXPECT_NEAR(lockstep_fit_max_error(fits, "ACME"), 0.05, 1e-7);
  for (const double absent : {lockstep_fit_inside_spread(fits, "ACME"), lockstep_fit_parameter(fits, "ACME", "rho"),
                              lockstep_fit_rms_error(fits, "BOLT"), lockstep_fit_max_error(nullptr, nullptr)})
    EXPECT_TRUE(std::isnan(absent));

  ASSERT_EQ(read(book), LOCKSTEP_OK);
  EXPECT_NE(lockstep_engine_calibrate(engine, job, nullptr, fits.out(), error.out()), LOCKSTEP_OK);
  EXPECT_THAT(lockstep_error_message(error), HasSubstr("quotes"));
}

TEST_F(CInterface, ReportsOnAReadBookInANewMarket) {
  ASSERT_EQ(read(std::string(book) + "greeks: [delta]"), LOCKSTEP_OK);
  Handle<lockstep_job, lockstep_job_free> moved;
  EXPECT_EQ(lockstep_job_with_market_text(job, "rate: 3%", "noon", "soon", moved.out(), error.out()),
            LOCKSTEP_JOB_ERROR);
  EXPECT_STREQ(lockstep_fault_place(error, 0), "valuation_date");
  const char* const market = "{rate: 0, assets: {ACME: {spot: 150, model: {type: black_scholes, vol: 0}}}}";
  ASSERT_EQ(lockstep_job_with_market_text(job, market, nullptr, nullptr, moved.out(), error.out()), LOCKSTEP_OK);
  ASSERT_EQ(lockstep_engine_report(engine, moved, nullptr, "At noon", 0, results.out(), error.out()), LOCKSTEP_OK);
  EXPECT_EQ(lockstep_row_price(results, 0), 50);
  EXPECT_THAT(lockstep_results_html(results),
              testing::AllOf(HasSubstr("At noon"), testing::Not(HasSubstr("strike: 10000"))));
  ResultsHandle desk;
  ASSERT_EQ(lockstep_results_in_desk_units(results, desk.out(), error.out()), LOCKSTEP_OK);
  EXPECT_THAT(lockstep_results_long_csv(desk), HasSubstr(",cash,"));
  EXPECT_THAT(lockstep_results_totals_csv(desk), HasSubstr(",,base,incomplete,50,"));
}

TEST_F(CInterface, GivesTheResultsOfTheCppInterface) {
  ASSERT_EQ(read(book), LOCKSTEP_OK);
  ASSERT_EQ(price(), LOCKSTEP_OK);
  EXPECT_EQ(error, nullptr);
  std::istringstream text(book);
  const Results expected = Engine({.device = Device::cpu}).price(read_job(text, "book.yaml"));
  EXPECT_EQ(lockstep_results_digest(results), expected.digest);
  EXPECT_EQ(lockstep_results_csv(results), to_csv(expected));
  const std::string json = to_json(expected);
  EXPECT_THAT(lockstep_results_json(results), testing::StartsWith(json.substr(0, json.find("\"run\""))));

  ASSERT_EQ(lockstep_results_row_count(results), 4);
  EXPECT_STREQ(lockstep_row_id(results, 0), "Nestlé");
  EXPECT_STREQ(lockstep_row_scenario(results, 0), "base");
  EXPECT_STREQ(lockstep_row_status(results, 0), "ok");
  EXPECT_EQ(lockstep_row_price(results, 0), expected.rows[0].price);
  EXPECT_EQ(lockstep_row_std_error(results, 0), expected.rows[0].std_error);
  EXPECT_EQ(lockstep_row_paths(results, 0), 10000);
  EXPECT_EQ(lockstep_row_error(results, 0), nullptr);
  EXPECT_STREQ(lockstep_row_status(results, 2), "expired");
  EXPECT_EQ(lockstep_row_warning(results, 3, 0), expected.rows[3].warnings.at(0));
  EXPECT_EQ(lockstep_row_warning(results, 3, 1), nullptr);
  EXPECT_EQ(lockstep_numerics_version(), numerics_version);
}

TEST_F(CInterface, GivesARowsOwnCurrency) {
  ASSERT_EQ(read(R"(market:
  currency: USD
  rate: 3%
  currencies: {EUR: {rate: 0}}
  assets: {EURUSD: {pair: [EUR, USD], spot: 1.25, model: {type: black_scholes, vol: 10%}}}
instruments: [{type: swap, legs: [{currency: EUR, notional: 100, rate: 2%, periods: [1, 2]}]}])"),
            LOCKSTEP_OK);
  ASSERT_EQ(price(), LOCKSTEP_OK);
  EXPECT_STREQ(lockstep_row_currency(results, 0), "EUR");
  EXPECT_NEAR(lockstep_row_local_price(results, 0), 4, 1e-13);
  EXPECT_NEAR(lockstep_row_price(results, 0), 5, 1e-13);
}

TEST_F(CInterface, GivesNettingSetsAndTheirProfiles) {
  ASSERT_EQ(read(R"(market: {rate: 0, assets: {A: {spot: 100, model: {type: black_scholes, vol: 0}}}}
instruments: [{type: forward, strike: 90, expiry: 1, netting_set: S}, {type: forward, expiry: 1, netting_set: T}]
exposure: {times: [0.5, 1], netting_sets: {S: &keys {counterparty: {hazard: 2%, recovery: 0}}, T: *keys}})"),
            LOCKSTEP_OK);
  ASSERT_EQ(price(), LOCKSTEP_OK);
  ASSERT_EQ(lockstep_results_netting_set_count(results), 2);
  EXPECT_STREQ(lockstep_netting_set_id(results, 1), "T");
  EXPECT_EQ(lockstep_netting_set_error(results, 0), nullptr);
  EXPECT_THAT(lockstep_error_message(lockstep_netting_set_error(results, 1)), HasSubstr("has failed"));
  double std_error = 1;
  EXPECT_NEAR(lockstep_netting_set_figure(results, 0, "cva", &std_error), 10 * -std::expm1(-0.02), 1e-12);
  EXPECT_NEAR(std_error, 0, 1e-12);
  EXPECT_NEAR(lockstep_profile_figure(results, 0, 1, "pfe[95%]", nullptr), 10, 1e-12);
  EXPECT_THAT(lockstep_results_profiles_csv(results), HasSubstr("S,ok,0.5,10,"));
  for (const double absent : {lockstep_netting_set_figure(results, 1, "cva", nullptr),
                              lockstep_netting_set_figure(nullptr, 0, nullptr, nullptr),
                              lockstep_profile_figure(results, 0, 2, "time", nullptr)})
    EXPECT_TRUE(std::isnan(absent));
}

TEST_F(CInterface, AFaultyTradeFailsOnlyItsRow) {
  ASSERT_EQ(read(book), LOCKSTEP_OK);
  ASSERT_EQ(price(), LOCKSTEP_OK);
  EXPECT_STREQ(lockstep_row_status(results, 1), "error");
  EXPECT_TRUE(std::isnan(lockstep_row_price(results, 1)));
  for (const lockstep_error* found : {lockstep_job_error(job), lockstep_row_error(results, 1)}) {
    ASSERT_EQ(lockstep_error_fault_count(found), 1);
    EXPECT_STREQ(lockstep_fault_place(found, 0), "instruments[1].strike");
    EXPECT_EQ(lockstep_fault_line(found, 0), 5);
    EXPECT_STREQ(lockstep_fault_id(found, 0), "bad");
  }
}

TEST_F(CInterface, AFaultyJobListsEveryFault) {
  EXPECT_EQ(read("market:\n  rate: high\n  assets: {A: {spot: -1, model: {type: black_scholes, vol: 0.2}}}\n"
                 "instruments: [{type: european, option: call, strike: 1, expiry: 1}]"),
            LOCKSTEP_JOB_ERROR);
  EXPECT_EQ(job, nullptr);
  EXPECT_EQ(lockstep_error_status(error), LOCKSTEP_JOB_ERROR);
  ASSERT_EQ(lockstep_error_fault_count(error), 2);
  EXPECT_STREQ(lockstep_fault_place(error, 0), "market.rate");
  EXPECT_THAT(lockstep_fault_cause(error, 0), HasSubstr("high"));
  EXPECT_STREQ(lockstep_fault_file(error, 0), "book.yaml");
  EXPECT_EQ(lockstep_fault_line(error, 0), 2);
  EXPECT_EQ(lockstep_fault_column(error, 0), 9);
  EXPECT_THAT(lockstep_error_message(error), HasSubstr("\nbook.yaml:3:22: market.assets.A.spot: "));
}

TEST_F(CInterface, ReadsFilesAndTheFilesThatTheyName) {
  EXPECT_EQ(lockstep_job_from_file(LOCKSTEP_SOURCE_DIR "/configs/autocallable.yaml", job.out(), nullptr), LOCKSTEP_OK);
  EXPECT_EQ(lockstep_job_error(job), nullptr);
  EXPECT_EQ(lockstep_job_from_file("absent.yaml", job.out(), error.out()), LOCKSTEP_JOB_ERROR);
  EXPECT_STREQ(lockstep_fault_file(error, 0), "absent.yaml");
}

TEST_F(CInterface, RefusesOptionsAndAbsentDevices) {
  EXPECT_EQ(lockstep_engine_create("abacus", 0, 0, engine.out(), error.out()), LOCKSTEP_JOB_ERROR);
  EXPECT_STREQ(lockstep_fault_place(error, 0), "device");
  EXPECT_EQ(lockstep_engine_create(nullptr, -1, 0, engine.out(), error.out()), LOCKSTEP_JOB_ERROR);
  EXPECT_STREQ(lockstep_fault_place(error, 0), "threads");
  EXPECT_EQ(lockstep_engine_create("cuda:999", 0, 1 << 30, engine.out(), error.out()), LOCKSTEP_DEVICE_ERROR);
  EXPECT_EQ(engine, nullptr);
  EXPECT_STRNE(lockstep_error_message(error), "");
}

TEST_F(CInterface, SurvivesNullsAndIndexesOutOfRange) {
  EXPECT_EQ(price(), LOCKSTEP_JOB_ERROR);
  EXPECT_STREQ(lockstep_error_message(error), "job: must not be NULL");
  EXPECT_EQ(lockstep_job_from_text(nullptr, nullptr, job.out(), nullptr), LOCKSTEP_JOB_ERROR);
  EXPECT_EQ(lockstep_job_from_text(book, nullptr, nullptr, nullptr), LOCKSTEP_JOB_ERROR);
  EXPECT_EQ(lockstep_results_json(nullptr), nullptr);
  EXPECT_EQ(lockstep_results_row_count(nullptr), 0);
  EXPECT_EQ(lockstep_fault_cause(error, 1), nullptr);
  ASSERT_EQ(read(book), LOCKSTEP_OK);
  ASSERT_EQ(price(), LOCKSTEP_OK);
  for (const int64_t row : {-1, 4}) {
    EXPECT_EQ(lockstep_row_id(results, row), nullptr);
    EXPECT_EQ(lockstep_row_error(results, row), nullptr);
    EXPECT_TRUE(std::isnan(lockstep_row_price(results, row)));
  }
}

TEST_F(CInterface, AnotherThreadCancelsAndTheEngineGoesOn) {
  struct Watch {
    std::thread::id caller;
    std::latch started{1};
  } watch;
  const auto progress = [](double /*share_done*/, void* context) {
    auto& seen = *static_cast<Watch*>(context);
    if (std::exchange(seen.caller, std::this_thread::get_id()) == std::thread::id()) seen.started.count_down();
  };
  lockstep_control_set_progress(control, progress, &watch);
  ASSERT_EQ(read(asian("1e11")), LOCKSTEP_OK);
  const std::jthread canceller([&] {
    watch.started.wait();
    lockstep_control_cancel(control);
  });
  EXPECT_EQ(price(control), LOCKSTEP_CANCELLED);
  EXPECT_EQ(results, nullptr);
  EXPECT_EQ(watch.caller, std::this_thread::get_id());
  ASSERT_EQ(read(book), LOCKSTEP_OK);
  EXPECT_EQ(price(), LOCKSTEP_OK);
}

TEST_F(CInterface, ResumesFromACheckpointOnAllDevices) {
  const std::string file = testing::TempDir() + "c_interface.checkpoint";
  std::filesystem::remove(file);
  ASSERT_EQ(lockstep_control_set_checkpoint(control, file.c_str(), nullptr), LOCKSTEP_OK);
  ASSERT_EQ(read(asian("20000")), LOCKSTEP_OK);
  ASSERT_EQ(price(control), LOCKSTEP_OK);
  ASSERT_EQ(read(asian("50000")), LOCKSTEP_OK);
  ASSERT_EQ(price(), LOCKSTEP_OK);
  const std::string unbroken = lockstep_results_digest(results);

  ASSERT_EQ(lockstep_engine_create("all", 0, 1 << 28, engine.out(), nullptr), LOCKSTEP_OK);
  ASSERT_EQ(price(control), LOCKSTEP_OK);
  EXPECT_EQ(lockstep_results_digest(results), unbroken);
  ASSERT_EQ(read(book), LOCKSTEP_OK);
  EXPECT_EQ(price(control), LOCKSTEP_JOB_ERROR) << "the file is of another job";
  EXPECT_TRUE(std::filesystem::remove(file));

  ASSERT_EQ(lockstep_control_set_checkpoint(control, "absent/folder/file", nullptr), LOCKSTEP_OK);
  EXPECT_EQ(price(control), LOCKSTEP_SYSTEM_ERROR);
}

TEST_F(CInterface, NoExceptionCrossesEvenFromACallback) {
  lockstep_control_set_progress(
      control, [](double /*share_done*/, void* /*context*/) { throw std::logic_error("from the host"); }, nullptr);
  ASSERT_EQ(read(asian("2e6")), LOCKSTEP_OK);
  EXPECT_EQ(price(control), LOCKSTEP_OTHER_ERROR);
  EXPECT_STREQ(lockstep_error_message(error), "from the host");
}

TEST_F(CInterface, ThreadsShareAnEngineAndAJob) {
  ASSERT_EQ(read(asian("20000")), LOCKSTEP_OK);
  ASSERT_EQ(price(), LOCKSTEP_OK);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      ResultsHandle own;
      EXPECT_EQ(lockstep_engine_price(engine, job, control, own.out(), nullptr), LOCKSTEP_OK);
      EXPECT_STREQ(lockstep_results_csv(own), lockstep_results_csv(results));
    });
  }
}

}  // namespace
}  // namespace lockstep
