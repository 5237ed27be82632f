// Validates a job and compiles its trades.
#include "engine/book/book.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <tuple>
#include <unordered_map>

#include "engine/base/large_arrays.hpp"
#include "engine/base/sha256.hpp"
#include "engine/book/joint_paths.hpp"
#include "engine/book/requests.hpp"
#include "engine/book/trade_booking.hpp"
#include "engine/market/scenarios.hpp"

#include "numerics/float_environment.hpp"

namespace lockstep {
namespace {

// The position of the trade that a place is in.
std::optional<std::size_t> trade_at(std::string_view place) {
  constexpr std::string_view list = "instruments[";
  return place.starts_with(list) ? std::optional(std::stoull(std::string(place.substr(list.size())))) : std::nullopt;
}

class Bookkeeper {
 public:
  Bookkeeper(std::shared_ptr<Book> book, Origin origin)
      : book_(std::move(book)),
        spec_(*book_->spec),
        overrides_(book_->overrides),
        origin_(std::move(origin)),
        job_(origin_.job, "") {}

  std::shared_ptr<const Book> run() {
    book_->market = check_market(spec_.market, spec_.valuation_date, job_);
    market_is_sound_ = origin_.job.empty();
    if (spec_.reporting_currency) book_->market.currencies->find(*spec_.reporting_currency, job_["reporting_currency"]);
    check_simulation(spec_.simulation, book_->settings({}), job_["simulation"]);
    if (origin_.job.empty()) check_overrides();
    book_->scenarios = check_scenarios(spec_.scenarios, book_->market, job_["scenarios"]);
    check_requests(*book_, job_);
    if (spec_.pnl && origin_.job.empty()) book_->later = check_later_market(spec_, book_->market, job_["pnl"]);
    book_->explains_pnl = spec_.pnl.has_value();
    std::optional<ExposureTerms> exposure;
    if (spec_.exposure) exposure = check_exposure(*book_, job_);
    const Place instruments = job_["instruments"];
    if (spec_.instruments.empty() && !can_be_calibrated(spec_.market)) instruments.fail("{}", no_instruments);
    if (spec_.instruments.size() > limits::trades) {
      instruments.fail("a job may have at most {} trades", limits::trades);
    } else {
      add_trades(instruments);
    }
    if (!origin_.job.empty()) throw JobError(all_faults());
    if (exposure) add_exposure(std::move(*exposure));
    for (const JobFile& file : origin_.files) book_->files.emplace_back(file.name);
    book_->texts = std::move(origin_.files);
    return book_;
  }

 private:
  void check_overrides() const {
    Faults faults;
    check_simulation(overrides_, book_->settings({}), Place(faults, ""));
    if (!faults.empty()) throw JobError("the overriding " + faults.list()[0].place, faults.list()[0].cause);
  }

  void add_trades(const Place& instruments) {
    std::vector<BookedTrade>& trades = book_->trades;
    trades = large_array<BookedTrade>(spec_.instruments.size());
    std::vector<std::size_t> positions(trades.size());
    std::unordered_map<std::string_view, std::size_t> ids(trades.size());
    for (std::size_t i = 0; i < trades.size(); ++i) {
      trades[i].id = spec_.instruments[i].id.value_or(std::to_string(i + 1));
      trades[i].position = positions[i] = i;
      trades[i].location = origin_.locate(trade_place(i), {});
      if (const auto [first, is_new] = ids.emplace(trades[i].id, i); !is_new) {
        instruments[i]["id"].fail("the id {} is repeated: {} has it too", in_quotes(trades[i].id),
                                  trade_place(first->second));
      }
    }
    book_->read_faults = std::move(origin_.trades);
    book_trades(*book_, {positions, market_is_sound_, std::bind_front(&Bookkeeper::take_faults, this)}, instruments);
  }

  void add_exposure(ExposureTerms terms) {
    const auto stray = std::ranges::find_if(
        book_->read_faults, [&](const auto& unread) { return !spec_.instruments[unread.first].netting_set; });
    for (BookedSet& set : terms.sets) {
      if (stray != book_->read_faults.end()) {
        set.warnings.push_back(fmt::format("the trade {} cannot be read and names no set, so this one may lack it",
                                           in_quotes(book_->trades[stray->first].id)));
      }
      set.location = origin_.locate(set.place(), {});
      set.faults = check_joint_paths(set, terms, *book_);
    }
    book_->exposure = std::make_shared<const ExposureTerms>(std::move(terms));
  }

  void take_faults(BookedTrade& trade, const Faults& faults) const {
    trade.faults = located(faults);
    for (Fault& fault : trade.faults) fault.id = trade.given_id();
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

  std::shared_ptr<Book> book_;
  const JobSpec& spec_;
  const Simulation& overrides_;
  Origin origin_;
  Place job_;
  bool market_is_sound_ = false;
};

}  // namespace

std::string limit_on(Greek greek, const BookedTrade& trade, const MarketData& market) {
  if (trade.payoff.status != Payoff::Status::simulated) return "";
  if ((greek == Greek::cross_gamma || greek == Greek::inputs) && trade.payoff.assets.size() > limits::risk_assets)
    return fmt::format("it is for trades of at most {} assets", limits::risk_assets);
  if (greek == Greek::inputs && trade.measure.adjoints_fault != nullptr) return trade.measure.adjoints_fault;
  const auto takes_too_many_particles = [&](u32 index) {
    const AssetData& asset = market.assets[index];
    return asset.diffusion->has_particles() && asset.inputs->sheet->smiles.size() > limits::swept_particle_expiries;
  };
  if (greek == Greek::inputs && std::ranges::any_of(trade.payoff.assets, takes_too_many_particles))
    return fmt::format("it is for a leverage of at most {} quoted expiries", limits::swept_particle_expiries);
  return greek == Greek::inputs && trade.sampling.paths() > limits::sweep_paths ? "it is for at most 2^32 paths" : "";
}

std::shared_ptr<const Book> make_book(JobSpec spec, const Simulation& overrides, Origin origin) {
  const DefaultFloatEnvironment environment;
  const auto book = std::make_shared<Book>();
  book->spec = std::make_shared<JobSpec>(std::move(spec));
  book->overrides = overrides;
  return Bookkeeper(book, std::move(origin)).run();
}

const Tags& Book::tags_of(std::size_t trade) const {
  static const Tags none;
  const Tags& given = spec->instruments[trade].tags;
  return given.size() <= limits::tags && !given.contains("") ? given : none;
}

bool is_in_pnl(Greek greek, const BookedTrade& trade) {
  if (greek == Greek::cross_gamma) return trade.payoff.assets.size() <= limits::pnl_cross_gamma_assets;
  return greek != Greek::vega && greek != Greek::inputs;
}

std::shared_ptr<const Book> book_on(const Book& book, Market market, std::optional<Date> valuation_date,
                                    Origin origin) {
  JobSpec spec = *book.spec;
  spec.market = std::move(market);
  if (valuation_date) spec.valuation_date = valuation_date;
  spec.pnl.reset();
  origin.trades = book.read_faults;
  origin.files.insert(origin.files.begin(), book.texts.begin(), book.texts.end());
  origin.locate = [&book, in_market = origin.locate](std::string_view place, std::optional<std::size_t> offset) {
    if (is_within(place, "market")) return in_market(place, offset);
    const std::optional<std::size_t> trade = trade_at(place);
    Location location = trade ? book.trades[*trade].location : Location();
    location.offset = offset;
    return location;
  };
  return make_book(std::move(spec), book.overrides, std::move(origin));
}

std::shared_ptr<const Book> book_again(const Book& book, MarketData market) {
  std::unique_ptr<Book> again = book_like(book, std::move(market));
  std::vector<std::size_t> waiting;
  again->trades.reserve(book.trades.size());
  for (const BookedTrade& trade : book.trades) {
    const bool waits =
        trade.faults.empty() && trade.payoff.status != Payoff::Status::expired && awaits_fit(trade, book.market);
    BookedTrade& copy = waits ? again->trades.emplace_back() : again->trades.emplace_back(trade);
    std::tie(copy.id, copy.position, copy.location) = std::tie(trade.id, trade.position, trade.location);
    if (waits) waiting.push_back(trade.position);
  }
  const auto take_faults = [](BookedTrade& trade, const Faults& faults) { trade.take_faults(faults); };
  Faults of_the_job;
  book_trades(*again, {waiting, true, take_faults}, Place(of_the_job, "instruments"));
  if (!of_the_job.empty()) throw JobError(of_the_job.list());
  if (!book.exposure) return again;
  ExposureTerms terms = *book.exposure;
  for (BookedSet& set : terms.sets) set.faults = check_joint_paths(set, terms, *again);
  again->exposure = std::make_shared<const ExposureTerms>(std::move(terms));
  return again;
}

std::unique_ptr<Book> book_like(const Book& book, MarketData market) {
  auto like = std::make_unique<Book>();
  like->spec = book.spec;
  like->overrides = book.overrides;
  like->scenarios = book.scenarios;
  like->market = std::move(market);
  like->later = book.later;
  like->exposure = book.exposure;
  like->explains_pnl = book.explains_pnl;
  like->files = book.files;
  like->texts = book.texts;
  return like;
}

Job::Job(const JobSpec& spec) : book_(make_book(spec, {}, {})) {}

Job Job::with_market(Market market, std::optional<Date> valuation_date) const {
  return Job(book_on(*book_, std::move(market), valuation_date, {}));
}

std::size_t Job::size() const { return book_->trades.size(); }

const std::vector<std::filesystem::path>& Job::files() const { return book_->files; }

bool Job::was_read_from(const std::filesystem::path& file) const {
  namespace fs = std::filesystem;
  std::error_code ignored;
  return std::ranges::any_of(book_->texts, [&](const JobFile& own) {
    if (fs::is_regular_file(own.name, ignored)) return fs::equivalent(own.name, file, ignored);
    if (fs::file_size(file, ignored) != own.bytes) return false;
    std::ostringstream content;
    content << std::ifstream(file, std::ios::binary).rdbuf();
    return sha256(content.view()) == own.sha256;
  });
}

std::vector<Fault> Job::faults() const {
  std::vector<Fault> faults;
  for (const BookedTrade& trade : book_->trades) faults.insert(faults.end(), trade.faults.begin(), trade.faults.end());
  for (const BookedSet& set : book_->netting_sets()) faults.insert(faults.end(), set.faults.begin(), set.faults.end());
  return faults;
}

}  // namespace lockstep
