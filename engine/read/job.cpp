// Reads a whole job.
#include "engine/base/book_threads.hpp"
#include "engine/base/large_arrays.hpp"
#include "engine/book/book.hpp"
#include "engine/document/locate.hpp"
#include "engine/document/spelling.hpp"
#include "engine/instruments/instruments.hpp"
#include "engine/read/exposure.hpp"
#include "engine/read/market.hpp"
#include "engine/read/products.hpp"
#include "engine/read/risk.hpp"
#include "engine/read/tables.hpp"
#include "lockstep/read.hpp"
#include "lockstep/results.hpp"
#include "numerics/float_environment.hpp"

namespace lockstep {

template <>
constexpr auto keywords<Simd> = std::array{"auto", "scalar", "avx2", "avx512", "neon"};
template <>
constexpr auto keywords<Conversion> = std::array{"quanto", "composite"};

void read_keys(Fields& fields, Simulation& simulation) {
  fields.optional("paths", simulation.paths);
  fields.optional("seed", simulation.seed);
  fields.optional("generator", simulation.generator);
  fields.optional("steps_per_year", simulation.steps_per_year);
  fields.optional("antithetic", simulation.antithetic);
  fields.optional("control_variate", simulation.control_variate);
  fields.optional("replicates", simulation.replicates);
  fields.optional("tolerance", simulation.tolerance);
  fields.optional("training_paths", simulation.training_paths);
  fields.optional("upper_bound", simulation.upper_bound);
  fields.optional("precision", simulation.precision);
  fields.optional("step_bias", simulation.step_bias);
}

void read(const Value& value, Underlying& underlying) {
  if (value.kind() == Value::Kind::list) {
    return value.fail(
        "say how the assets combine: {basket: {A: 0.5, B: 0.5}}, {best_of: [A, B]} or {worst_of: [A, B]}");
  }
  if (value.kind() != Value::Kind::map) return read(value, underlying.emplace<std::string>());
  Fields fields(value);
  const Value* basket = fields.find("basket");
  const Value* best = fields.find("best_of");
  const Value* worst = fields.find("worst_of");
  const Value* fx = fields.find("fx");
  fields.finish();
  if (int{basket != nullptr} + int{best != nullptr} + int{worst != nullptr} + int{fx != nullptr} != 1) {
    return value.fail("needs exactly one of basket, best_of, worst_of and fx");
  }
  if (fx != nullptr) read(*fx, underlying.emplace<CurrencyPair>());
  if (basket != nullptr) read(*basket, underlying.emplace<Basket>().weights);
  if (best != nullptr) read(*best, underlying.emplace<BestOf>().assets);
  if (worst != nullptr) read(*worst, underlying.emplace<WorstOf>().assets);
}

void read_keys(Fields& fields, Solve& solve) {
  fields.required("for", solve.key);
  fields.required("price", solve.price);
}

namespace {

void read_trade(const Value& value, Products& products, Trade& trade) {
  Fields fields(value);
  fields.ignore_prefix("x_");
  fields.optional("id", trade.id);
  if (trade.id == "") trade.id.reset();
  fields.optional("underlying", trade.underlying);
  fields.optional("quantity", trade.quantity);
  fields.optional("simulation", trade.simulation);
  fields.optional("initial", trade.initial);
  fields.optional("solve", trade.solve);
  fields.optional("currency", trade.currency);
  fields.optional("conversion", trade.conversion);
  fields.optional("funding_spread", trade.funding_spread);
  fields.optional("tags", trade.tags);
  fields.optional("netting_set", trade.netting_set);
  if (trade.netting_set == "") trade.netting_set.reset();
  if (!products.read_terms(value, fields, trade)) fields.typed(trade.terms, products.names());
  fields.finish();
}

void read_trades(const Value& list, Products& products, std::vector<Trade>& trades, Origin& origin) {
  if (!list.expect(Value::Kind::list, "a list of instruments")) return;
  if (list.size() > limits::trades) return list.fail(fmt::format("a job may have at most {} trades", limits::trades));
  trades = large_array<Trade>(list.size());
  std::mutex adding;
  // A product's trade adds to the document.
  BookThreads(products.names().empty() ? trades.size() : 0)
      .for_each_run(trades.size(), [&](std::size_t first, std::size_t end) {
        for (std::size_t i = first; i < end && products.is_within_limits(); ++i) {
          Faults faults;
          read_trade(list[i].at(Place(faults, trade_place(i))), products, trades[i]);
          if (faults.empty()) continue;
          const std::lock_guard lock(adding);
          origin.trades.emplace(i, std::move(faults));
        }
      });
  if (products.is_within_limits()) return;
  trades.resize(1);
  list.fail(fmt::format("written out as scripts, the trades of a job's products may take at most {} MiB; split it",
                        limits::program_bytes / limits::mebibyte));
}

template <class Enum>
Enum read_one(std::string_view text, const std::string& place) {
  const Parsed<std::size_t> parsed = parse_keyword(text, {keywords<Enum>.begin(), keywords<Enum>.end()});
  if (!parsed.fault.empty()) throw JobError(place, parsed.fault);
  return static_cast<Enum>(parsed.value);
}

Job read_document(Document& document, Document::NodeId root, const Simulation& overrides) {
  const DefaultFloatEnvironment environment;
  Origin origin;
  const Value job(document, root, Place(origin.job, ""));
  if (!job.expect(Value::Kind::map, "a job: a map with market and instruments")) throw JobError(origin.job.list());
  Fields fields(job);
  fields.ignore_prefix("x_");
  std::uint64_t version = format_version;
  fields.optional("version", version);
  if (version != format_version) {
    fields.find("version")->fail(fmt::format("this release reads version {} only", format_version));
    throw JobError(origin.job.list());
  }

  JobSpec spec;
  fields.optional("valuation_date", spec.valuation_date);
  if (const Value* market = fields.find_required("market")) read_market(document, *market, spec.market);
  fields.optional("reporting_currency", spec.reporting_currency);
  fields.optional("simulation", spec.simulation);
  Products products(document);
  if (const Value* given = fields.find("products")) products.add(*given);
  const bool may_only_calibrate = can_be_calibrated(spec.market);
  if (const Value* instruments =
          may_only_calibrate ? fields.find("instruments") : fields.find_required("instruments")) {
    include_instruments(document, *instruments, spec.market);
    read_trades(*instruments, products, spec.instruments, origin);
  }
  read_risk(document, fields, spec);
  if (const Value* exposure = fields.find("exposure")) read_exposure(*exposure, spec.exposure.emplace());
  fields.finish();

  Faults reported_already(0);
  origin.files = document.files();
  Locator locator(job.at(Place(reported_already, "")));
  origin.locate = [&](std::string_view place, std::optional<std::size_t> offset) {
    const std::optional<Location> in_product = products.locate(place, offset);
    return in_product ? *in_product : locator(place, offset);
  };
  return Job(make_book(std::move(spec), overrides, std::move(origin)));
}

Job read_new_market(const Job& job, Document& document, Document::NodeId root, std::optional<Date> valuation_date) {
  const DefaultFloatEnvironment environment;
  constexpr std::string_view key = "market";
  Origin origin;
  const Value value(document, root, Place(origin.job, std::string(key)));
  Market market;
  if (value.expect(Value::Kind::map, "a market: a map with rate and assets")) read_market(document, value, market);
  Faults reported_already(0);
  Locator locator(value.at(Place(reported_already, "")));
  origin.files = document.files();
  origin.locate = [&](std::string_view place, std::optional<std::size_t> offset) {
    return locator(place.substr(key.size()), offset);
  };
  return Job(book_on(job.book(), std::move(market), valuation_date, std::move(origin)));
}

}  // namespace

Job with_market(const Job& job, const std::filesystem::path& file, std::optional<Date> valuation_date) {
  Document document;
  return read_new_market(job, document, document.parse_file(file), valuation_date);
}

Job with_market(const Job& job, std::istream& text, const std::filesystem::path& name,
                std::optional<Date> valuation_date, const Attachments& attachments) {
  Document document(attachments);
  return read_new_market(job, document, document.parse(text, name), valuation_date);
}

Date read_date(std::string_view text, const std::string& place) {
  const auto [time, fault] = parse_time(text);
  if (const auto* date = std::get_if<Date>(&time.value); date != nullptr && fault.empty()) return *date;
  throw JobError(place,
                 !fault.empty() ? fault : fmt::format("expected a date, like 2027-06-15, not {}", in_quotes(text)));
}

Job read_job(const std::filesystem::path& file, const Simulation& overrides) {
  Document document;
  return read_document(document, document.parse_file(file), overrides);
}

Job read_job(std::istream& text, const std::filesystem::path& name, const Simulation& overrides,
             const Attachments& attachments) {
  Document document(attachments);
  return read_document(document, document.parse(text, name), overrides);
}

std::uint64_t read_whole_number(std::string_view text, const std::string& place) {
  const Parsed<std::uint64_t> parsed = parse_whole_number(text);
  if (!parsed.fault.empty()) throw JobError(place, parsed.fault);
  return parsed.value;
}

Generator read_generator(std::string_view text, const std::string& place) { return read_one<Generator>(text, place); }

Simd read_simd(std::string_view text, const std::string& place) { return read_one<Simd>(text, place); }

std::string_view to_string(Simd simd) { return keywords<Simd>.at(static_cast<std::size_t>(simd)); }

void read_device(std::string_view text, const std::string& place, EngineOptions& options) {
  const std::string name = as_keyword(text);
  const bool numbered = name.starts_with("cuda:");
  const Parsed<std::size_t> parsed = parse_keyword(numbered ? "cuda" : name, {"auto", "cpu", "cuda", "all"});
  if (!parsed.fault.empty()) throw JobError(place, "must be auto, cpu, cuda, cuda:N or all");
  options.device = static_cast<Device>(parsed.value);
  if (numbered)
    options.gpu = static_cast<int>(std::min<std::uint64_t>(read_whole_number(name.substr(5), place), 1 << 30));
}

}  // namespace lockstep
