// Validates a job and compiles its trades.
#include "engine/job/book.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "engine/instruments/controls.hpp"
#include "engine/instruments/instruments.hpp"
#include "engine/job/supplies.hpp"
#include "engine/plan/time_grid.hpp"
#include "engine/program/seasoning.hpp"
#include "numerics/float_environment.hpp"

namespace lockstep {
namespace {

class Bookkeeper {
 public:
  Bookkeeper(const JobSpec& spec, const Simulation& overrides, Origin origin)
      : spec_(spec), overrides_(overrides), origin_(std::move(origin)), job_(origin_.job, "") {}

  std::shared_ptr<const Book> run() {
    book_->market = check_market(spec_.market, spec_.valuation_date, job_);
    market_is_sound_ = origin_.job.empty();
    check_simulation(spec_.simulation, settings({}), job_["simulation"]);
    if (origin_.job.empty()) check_overrides();
    const Place instruments = job_["instruments"];
    if (spec_.instruments.empty()) instruments.fail("at least one instrument is required");
    if (spec_.instruments.size() > limits::trades) {
      instruments.fail("a job may have at most {} trades", limits::trades);
    } else {
      book_->trades.reserve(spec_.instruments.size());
      for (std::size_t i = 0; i < spec_.instruments.size() && has_room(instruments); ++i) add_trade(i);
    }
    if (!origin_.job.empty()) throw JobError(all_faults());
    book_->files = origin_.files;
    return book_;
  }

 private:
  Simulation settings(const Simulation& trade) const { return overlay(overlay(spec_.simulation, trade), overrides_); }

  void check_overrides() const {
    Faults faults;
    check_simulation(overrides_, settings({}), Place(faults, ""));
    if (!faults.empty()) throw JobError("the overriding " + faults.list()[0].place, faults.list()[0].cause);
  }

  bool has_room(const Place& instruments) const {
    if (schedules_.times_made() > limits::job_times) {
      instruments.fail("the schedules of a job may have at most {} times in all; split it", limits::job_times);
    } else if (book_->pool.bytes() + supplies_.bytes() > limits::program_bytes) {
      instruments.fail(
          "the distinct schedules, correlation matrices and local-vol tables of a job may take at most {} MiB; split "
          "it",
          limits::program_bytes / limits::mebibyte);
    } else {
      return true;
    }
    return false;
  }

  void add_trade(std::size_t index) {
    const Trade& trade = spec_.instruments[index];
    Faults faults;
    if (auto read = origin_.trades.extract(index)) faults = std::move(read.mapped());
    const Place place(faults, trade_place(index));

    BookedTrade& booked = book_->trades.emplace_back();
    booked.id = trade.id.value_or(std::to_string(index + 1));
    if (const auto [first, is_new] = ids_.emplace(booked.id, index); !is_new) {
      job_["instruments"][index]["id"].fail("the id {} is repeated: {} has it too", in_quotes(booked.id),
                                            trade_place(first->second));
    }
    booked.quantity = place["quantity"].finite(trade.quantity);
    booked.sampling = resolve(settings(trade.simulation));
    booked.location = origin_.locate(place.path(), {});
    check_simulation(trade.simulation, settings(trade.simulation), place["simulation"]);
    const auto type_is_faulty = [&](const Fault& fault) { return is_within(place["type"].path(), fault.place); };
    if (std::none_of(faults.list().begin(), faults.list().end(), type_is_faulty)) compile(trade, booked, place);
    booked.faults = located(faults);
  }

  void compile(const Trade& trade, BookedTrade& booked, const Place& place) {
    const MarketData& market = book_->market;
    const auto* script = std::get_if<Script>(&trade.terms);
    const Exposure exposure =
        check_underlying(trade, script != nullptr ? observed_by(*script, market) : Observed(), market, place);
    TermSheet sheet(place, schedules_, market, exposure, market_is_sound_);
    PayoffBuilder builder(book_->pool, exposure.assets, exposure.level);
    if (booked.sampling.control_variate) builder.control_with([&] { return make_control(sheet, supplies_, builder); });
    std::visit([&](const auto& terms) { define(terms, sheet, builder); }, trade.terms);

    Payoff& payoff = booked.payoff = std::move(builder).finish();
    if (payoff.outlook == Payoff::Outlook::expired) return;

    const auto asset = [&](u32 i) -> const AssetData& { return market.assets[payoff.assets[i]]; };
    const History history = [&](u32 i, double time) { return asset(i).observed(time); };
    if (const std::optional<MissingFixing> missing = season(payoff, history, market.rate, book_->pool)) {
      place.fail("needs the fixing of {0} at {1}; add it to market.assets.{0}.fixings", asset(missing->asset).name,
                 market.clock.describe(missing->time));
    } else if (payoff.outlook == Payoff::Outlook::simulated) {
      booked.level = exposure.level;
      if (booked.sampling.replicates == 1 && settings(trade.simulation).replicates) {
        booked.warnings.emplace_back("replicates has no effect, since the generator is not sobol");
      }
      supplies_.provide(booked, place);
      if (place.faults().empty()) check_path_size(payoff, TimeGrid(payoff, booked.sampling, market), market, place);
    } else if (!is_finite(payoff.certain_value)) {
      place.fail("{}", payoff.cause(payoff.certain_fault));
    }
  }

  std::vector<Fault> located(const Faults& faults) const {
    std::vector<Fault> list = faults.list();
    for (Fault& fault : list) {
      if (fault.location.file.empty()) fault.location = origin_.locate(fault.place, fault.location.offset);
    }
    std::stable_sort(list.begin(), list.end(), [](const Fault& a, const Fault& b) {
      return std::tie(a.location.file, a.location.line, a.location.column) <
             std::tie(b.location.file, b.location.line, b.location.column);
    });
    return list;
  }

  std::vector<Fault> all_faults() const {
    std::vector<Fault> faults = located(origin_.job);
    for (const BookedTrade& trade : book_->trades) {
      if (faults.size() < limits::job_faults) faults.insert(faults.end(), trade.faults.begin(), trade.faults.end());
    }
    return faults;
  }

  const JobSpec& spec_;
  const Simulation& overrides_;
  Origin origin_;
  Place job_;
  std::shared_ptr<Book> book_ = std::make_shared<Book>();
  std::unordered_map<std::string_view, std::size_t> ids_;
  bool market_is_sound_ = false;
  Schedules schedules_{book_->market.clock};
  Supplies supplies_{*book_};
};

}  // namespace

std::shared_ptr<const Book> make_book(const JobSpec& spec, const Simulation& overrides, Origin origin) {
  const DefaultFloatEnvironment environment;
  return Bookkeeper(spec, overrides, std::move(origin)).run();
}

Job::Job(const JobSpec& spec) : book_(make_book(spec, {}, {})) {}

std::size_t Job::size() const { return book_->trades.size(); }

const std::vector<std::filesystem::path>& Job::files() const { return book_->files; }

std::vector<Fault> Job::faults() const {
  std::vector<Fault> faults;
  for (const BookedTrade& trade : book_->trades) faults.insert(faults.end(), trade.faults.begin(), trade.faults.end());
  return faults;
}

}  // namespace lockstep
