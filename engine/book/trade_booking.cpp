// A block of trades at a time goes through each of the compiler's steps.
#include "engine/book/trade_booking.hpp"

#include "engine/base/book_threads.hpp"
#include "engine/book/requests.hpp"
#include "engine/book/trade_compiler.hpp"

namespace lockstep {
namespace {

constexpr std::size_t block_trades = 8192;

// It warns where a right has none.
bool has_other_bound(const Terms& terms, BookedTrade& trade) {
  const auto* barrier = std::get_if<Barrier>(&terms);
  const std::optional<ExerciseRight>& right = trade.payoff.right;
  if (std::holds_alternative<American>(terms) ||
      (barrier != nullptr && barrier->exercise && std::holds_alternative<AnyTime>(*barrier->exercise))) {
    trade.warnings.emplace_back("upper_bound has no effect, since it needs a schedule of exercise dates");
    return false;
  }
  if (right && right->is_two_sided()) {
    trade.warnings.emplace_back("upper_bound has no effect, since both the holder and the issuer have a right");
    return false;
  }
  return right || std::holds_alternative<Bermudan>(terms);
}

class TradeBooking {
 public:
  TradeBooking(Book& book, const BookingOrder& order) : book_(book), order_(order), threads_(order.positions.size()) {
    if (threads_.are_several()) book.pool.share_among_threads();
  }

  void run(const Place& instruments) {
    for (std::span<const std::size_t> left = order_.positions; !left.empty() && is_within_limits();) {
      const std::size_t count = std::min(left.size(), block_trades);
      book_block(left.first(count));
      left = left.subspan(count);
    }
    if (times_made_ > limits::job_times) {
      instruments.fail("the schedules of a job may have at most {} times in all; split it", limits::job_times);
    } else if (!is_within_limits()) {
      instruments.fail(
          "the distinct schedules, correlation matrices and local-vol tables of a job may take at most {} MiB; "
          "split it",
          limits::program_bytes / limits::mebibyte);
    }
  }

 private:
  struct Draft {
    Faults faults{};
    bool is_compiled = false, is_simulated = false;
  };

  bool is_within_limits() const {
    return times_made_ <= limits::job_times && book_.pool.bytes() + compiler_.table_bytes() <= limits::program_bytes;
  }

  void book_block(std::span<const std::size_t> positions) {
    std::vector<Draft> drafts(positions.size());
    const auto attempt = [&](std::size_t i, const auto& step) {
      if (!is_within_limits()) return;
      const Place place(drafts[i].faults, trade_place(positions[i]));
      try {
        step(book_.trades[positions[i]], drafts[i], place);
      } catch (const std::bad_alloc&) {
        place.fail("{}", memory_fault);
        drafts[i].is_compiled = drafts[i].is_simulated = false;
      }
    };
    threads_.for_each_run(positions.size(), [&](std::size_t first, std::size_t end) {
      TradeCompiler own(book_);
      for (std::size_t i = first; i < end; ++i) attempt(i, std::bind_front(&TradeBooking::record, this, std::ref(own)));
    });
    for (std::size_t i = 0; i < positions.size(); ++i) {
      if (drafts[i].is_simulated)
        attempt(i, [&](BookedTrade& trade, Draft&, const Place& place) { compiler_.provide(trade, place); });
    }
    threads_.for_each_run(positions.size(), [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) attempt(i, std::bind_front(&TradeBooking::finish, this));
    });
    for (std::size_t i = 0; i < positions.size(); ++i) order_.take_faults(book_.trades[positions[i]], drafts[i].faults);
  }

  void record(TradeCompiler& compiler, BookedTrade& booked, Draft& draft, const Place& place) {
    const Trade& trade = book_.spec->instruments[booked.position];
    if (const auto read = book_.read_faults.find(booked.position); read != book_.read_faults.end())
      draft.faults = read->second;
    booked.quantity = place["quantity"].finite(trade.quantity);
    if (!trade.tags.empty()) check_tags(trade.tags, place["tags"]);
    const Simulation keys = book_.settings(trade.simulation);
    booked.sampling = resolve(keys);
    check_simulation(trade.simulation, keys, place["simulation"]);
    if (!place.has_type()) return;
    if (trade.netting_set && book_.spec->exposure) booked.replication = std::make_shared<Replication>();
    const std::size_t before = compiler.times_made();
    draft.is_simulated = compiler.record(trade, booked, place, order_.market_is_sound);
    draft.is_compiled = true;
    if (compiler.times_made() > before) times_made_ += compiler.times_made() - before;
  }

  void finish(BookedTrade& booked, const Draft& draft, const Place& place) const {
    const Trade& trade = book_.spec->instruments[booked.position];
    if (draft.is_simulated) compiler_.finish(booked, place);
    if (draft.is_compiled) {
      if (order_.market_is_sound && place.faults().empty()) add_reporting(booked, place);
      add_unit_slips(booked);
    }
    if (draft.is_compiled && booked.payoff.status == Payoff::Status::simulated) {
      if (booked.sampling.replicates == 1 && book_.settings(trade.simulation).replicates)
        booked.warnings.emplace_back("replicates has no effect, since the generator is not sobol");
      warn_of_limits(booked);
    }
    if (booked.sampling.upper_bound) booked.sampling.upper_bound = has_other_bound(trade.terms, booked);
  }

  void add_reporting(BookedTrade& trade, const Place& place) const {
    const MarketData& market = book_.market;
    const u32 own = trade.measure.currency;
    const u32 reporting = market.currencies->find(book_.reporting_currency()).value_or(0);
    trade.reporting.currency = market.currency(own).name;
    const std::optional<std::vector<FxLeg>> route = market.currencies->route(own, reporting);
    if (!route)
      return place["currency"].fail("its price cannot be reported in {}: {}", book_.reporting_currency(),
                                    market.currencies->no_route(own, reporting));
    for (const FxLeg leg : *route) trade.reporting.legs.push_back({leg, market.assets[leg.pair].spot});
  }

  void add_unit_slips(BookedTrade& trade) const {
    const auto add = [&](const std::vector<std::string>& slips) {
      trade.warnings.insert(trade.warnings.end(), slips.begin(), slips.end());
    };
    for (const u32 currency : currencies_of(trade, book_.market)) add(book_.market.currency(currency).unit_slips);
    for (const u32 asset : trade.market_assets()) add(book_.market.assets[asset].unit_slips);
  }

  void warn_of_limits(BookedTrade& trade) const {
    for (const Greek greek : {Greek::cross_gamma, Greek::inputs}) {
      if (book_.asks_for(greek) && !book_.wants(greek, trade))
        trade.warnings.push_back(
            fmt::format("{} is left out, since {}", to_string(greek), limit_on(greek, trade, book_.market)));
    }
  }

  Book& book_;
  const BookingOrder& order_;
  BookThreads threads_;
  TradeCompiler compiler_{book_};
  std::atomic<std::size_t> times_made_ = 0;
};

}  // namespace

void book_trades(Book& book, const BookingOrder& order, const Place& instruments) {
  TradeBooking(book, order).run(instruments);
}

}  // namespace lockstep
