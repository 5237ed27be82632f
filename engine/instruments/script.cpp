// A payoff in the user's own statements: its state, its events, and its limits.
#include "engine/instruments/extremes.hpp"
#include "engine/program/seasoning.hpp"
#include "engine/script/compiler.hpp"
#include "engine/script/mentions.hpp"

namespace lockstep {
namespace {

bool is_within_limits(const Script& terms) {
  std::size_t bytes = 0;
  std::size_t names = std::max(terms.state.size(), terms.parameters.size());
  for (const Script::Event& event : terms.events) {
    bytes += event.statements.size();
    names = std::max(names, event.with.size());
  }
  return bytes <= limits::script_bytes && terms.events.size() <= limits::script_events &&
         names <= limits::script_variables;
}

void check_name(const std::string& name, const Place& place) {
  const Token word = tokenise(name).front();
  if (word.kind != Token::Kind::word || word.text != name)
    place.fail("a name is a letter, and then letters, digits and _");
  if (is_reserved(word)) place.fail("is a word of the script language; choose another name");
}

// A parameter that names an asset or a currency stands for that name in quotes.
std::vector<Token> tokens_of(const Script::Event& event, const Script& terms) {
  std::vector<Token> tokens = tokenise(event.statements);
  for (const auto& [name, value] : terms.parameters) {
    const auto* asset = std::get_if<std::string>(&value);
    for (std::size_t i = 0; asset != nullptr && i < tokens.size(); ++i) {
      if (tokens[i].kind == Token::Kind::word && tokens[i].text == name)
        tokens[i] = {Token::Kind::quoted, *asset, tokens[i].offset};
    }
  }
  return tokens;
}

// One of the script's events, with its times worked out.
struct DatedEvent {
  std::vector<Token> tokens;
  Mentions mentions;
  std::vector<double> times = {};
  std::optional<std::vector<double>> payments = {};  // if they are not those times
};

class ScriptDefinition {
 public:
  ScriptDefinition(const Script& terms, TermSheet& sheet, PayoffBuilder& payoff)
      : terms_(terms), sheet_(sheet), payoff_(payoff) {
    if (terms.payment && !terms.expiry) sheet["payment"].fail("moves what is paid at expiry, and there is no expiry");
    if (terms.expiry) maturity_ = sheet.maturity(*terms.expiry, terms.payment);
  }

  void run() {
    declare();
    std::size_t all_times = 0;
    for (std::size_t i = 0; i < terms_.events.size(); ++i) {
      if ((all_times += place_in_time(i).times.size()) > limits::script_times)
        return place_of(i)["at"].fail("a script may have at most {} times in all", limits::script_times);
    }
    for (std::size_t i = 0; i < events_.size(); ++i) prepare(i);
    extremes_.watch(payoff_);

    std::optional<double> last_payment;
    for (std::size_t i = 0; i < events_.size(); ++i) {
      const DatedEvent& event = events_[i];
      if (event.mentions.pays)
        last_payment = max(last_payment.value_or(-infinity()), std::ranges::max(event.payments.value_or(event.times)));
      compile(i);
      if (operations_left_ == 0 && !sheet_.sound()) return;
      sheet_.doubt_years(place_of(i)["at"], own_end(terms_.events[i].at));
    }
    if (sheet_.sound()) check_parameters_are_read();
    if (!sheet_.sound()) return;
    if (!last_payment) return sheet_["events"].fail("none of them has a pay statement");
    if (has_expired() || sheet_.is_gone(*last_payment)) return;
    if (sheet_.checks_past()) check_past();
    if (sheet_.sound()) payoff_.settle(*last_payment, [](Moment&) {});
  }

 private:
  Place place_of(std::size_t event) const { return sheet_["events"][event]; }
  std::optional<double> expiry() const { return terms_.expiry ? std::optional(maturity_.expiry) : std::nullopt; }

  double lagged(double time, const Script::Event& event) const {
    const u64 days = std::min<u64>(event.payment_lag.value_or(0), static_cast<u64>(limits::payment_lag));
    return days != 0 ? sheet_.clock().after_business_days(time, static_cast<int>(days)) : time;
  }

  // As far as can be told without its schedules.
  bool has_expired() const {
    return sheet_.is_gone(maturity_.payment) && std::ranges::all_of(terms_.events, [&](const Script::Event& event) {
             return !event.payment && sheet_.is_gone(lagged(maturity_.expiry, event));
           });
  }

  void declare() {
    for (const auto& [name, value] : terms_.state) {
      check_name(name, sheet_["state"][name]);
      state_.emplace(name, payoff_.variable(sheet_["state"][name].finite(value)));
    }
    for (const auto& [name, value] : terms_.parameters) {
      const Place place = sheet_["parameters"][name];
      check_name(name, place);
      if (state_.contains(name)) place.fail("is under state too; choose another name");
      if (const auto* number = std::get_if<double>(&value)) parameters_.emplace(name, place.finite(*number));
      if (const auto* time = std::get_if<Time>(&value)) parameters_.emplace(name, sheet_.clock().length(*time, place));
      if (const auto* asset = std::get_if<std::string>(&value)) sheet_.market().find_asset_or_rate(*asset, place);
    }
  }

  // As with any instrument, the schedules of one that has expired are not made.
  const DatedEvent& place_in_time(std::size_t i) {
    const Script::Event& given = terms_.events[i];
    std::vector<Token> tokens = tokens_of(given, terms_);
    Mentions mentions = mentions_in(tokens);
    DatedEvent& event = events_.emplace_back(DatedEvent{std::move(tokens), std::move(mentions)});
    if (!has_expired()) event.times = sheet_.observations(place_of(i)["at"], given.at, expiry());
    sheet_.mark_dates("events", event.times);
    if (given.payment || !given.with.empty()) check_order(given.at, "payment or with", sheet_, place_of(i)["at"]);
    event.payments = check_payments(given, event, place_of(i));
    return event;
  }

  std::optional<std::vector<double>> check_payments(const Script::Event& given, const DatedEvent& event,
                                                    const Place& place) const {
    const std::vector<double>& times = event.times;
    if (given.payment && given.payment_lag) place["payment_lag"].fail("give payment or payment_lag, not both");
    if ((given.payment || given.payment_lag) && !event.mentions.pays)
      place[given.payment ? "payment" : "payment_lag"].fail("has no use, since this event pays nothing");
    place["payment_lag"].within(static_cast<double>(given.payment_lag.value_or(0)), 0, limits::payment_lag);
    const bool moves_last = terms_.payment && !times.empty() && !is_before(times.back(), maturity_.expiry);
    if (moves_last && given.payment)
      place["payment"].fail("gives the payment at expiry, and so does the script's payment");
    if (times.empty() || (!given.payment && !given.payment_lag && !moves_last)) return std::nullopt;

    std::vector<double> payments(times.size());
    std::ranges::transform(times, payments.begin(), [&](double time) { return lagged(time, given); });
    if (given.payment) payments = listed_payments(*given.payment, times, place["payment"]);
    if (moves_last) payments.back() = maturity_.payment;
    return payments;
  }

  // Unlike a schedule's times, those of a list may repeat.
  std::vector<double> listed_payments(const Schedule& given, const std::vector<double>& times,
                                      const Place& place) const {
    std::vector<double> payments;
    if (const auto* list = std::get_if<std::vector<Time>>(&given)) {
      for (std::size_t k = 0; k < list->size() && !place.faults().full(); ++k)
        payments.push_back(sheet_.clock().years((*list)[k], place[k]));
    } else {
      payments = sheet_.clock().times(given, sheet_.start_or_origin(), expiry(), place);
    }
    if (payments.size() != times.size()) {
      place.fail("needs as many times as the event has, {}, but has {}", times.size(), payments.size());
      return times;
    }
    for (std::size_t k = 0; k < times.size(); ++k) {
      if (!is_before(payments[k], times[k])) continue;
      place.fail("{} is before the event's time, {}", sheet_.clock().describe(payments[k]),
                 sheet_.clock().describe(times[k]));
      break;
    }
    return payments;
  }

  std::optional<u32> asset_of(const PriceMention& price) const {
    const TradeUnderlying& underlying = sheet_.underlying();
    if (!price.asset) return underlying.level.parts.empty() ? std::nullopt : std::optional(underlying.level.single());
    const std::optional<u32> asset = sheet_.market().find(*price.asset);
    return asset ? std::optional(underlying.position(*asset)) : std::nullopt;
  }

  // Adds what must come before any of the script's events.
  void prepare(std::size_t i) {
    DatedEvent& event = events_[i];
    if (event.times.empty()) event.times = {sheet_.clock().origin() - 1};  // its text is checked all the same
    for (const Party party : event.mentions.rights) payoff_.give_right(party);
    std::optional<double> start = sheet_.start();
    if (const std::optional<Time> own = own_start(terms_.events[i].at))
      start = sheet_.clock().years(*own, place_of(i)["at"]);
    for (const PriceMention& price : event.mentions.prices) {
      const std::optional<u32> asset = asset_of(price);
      if (price.side == 0 || !asset) continue;
      extremes_.add(i, *asset, price.side, start, event.times, sheet_, payoff_);
      sheet_.mark([](Landmarks& marks) { marks.has_bridge = true; });
    }
  }

  void compile(std::size_t i) {
    const DatedEvent& dated = events_[i];
    payoff_.on(dated.times, [&](Moment& now) {
      ScriptEvent event = {.tokens = dated.tokens,
                           .state = state_,
                           .terms = parameters_,
                           .extreme = [&](u32 asset, int side) { return extremes_.read(i, asset, side, now); },
                           .payments = dated.payments,
                           .has_expired = has_expired(),
                           .operations_left = operations_left_,
                           .sheet = sheet_,
                           .place = place_of(i)["do"],
                           .name = fmt::format("events[{}]", i)};
      for (const auto& [name, numbers] : terms_.events[i].with) {
        const Place place = place_of(i)["with"][name];
        check_name(name, place);
        if (state_.contains(name) || parameters_.contains(name)) place.fail("this name is taken; choose another");
        if (!dated.mentions.words.contains(name)) place.fail("is never read by this event");
        const bool has_times = !has_expired() && !place.faults().covers(place_of(i)["at"].path());
        event.terms.insert_or_assign(
            name, now.each(check_each(numbers, has_times ? dated.times.size() : 0, &Place::finite, place, "times")));
      }
      compile_statements(event, now);
      extremes_.restart(i, now);
      operations_left_ -= std::min(operations_left_, now.size());
    });
  }

  void check_parameters_are_read() const {
    for (const auto& parameter : parameters_) {
      const auto reads = [&](const DatedEvent& event) { return event.mentions.words.contains(parameter.first); };
      if (std::ranges::none_of(events_, reads)) sheet_["parameters"][parameter.first].fail("is never read");
    }
  }

  // What it would have paid before today is gone, so only its state matters.
  void check_past() const {
    const Payoff payoff = PayoffBuilder(payoff_).finish();
    const std::span own_events = std::span(payoff.events).last(events_.size());
    std::vector<Event> open;
    bool may_be_running = false;
    for (std::size_t i = 0; i < own_events.size(); ++i) {
      const Schedule& schedule = terms_.events[i].at;
      const bool has_date = is_date(terms_.expiry) || is_date(own_end(schedule));
      may_be_running = may_be_running || has_date;
      if (has_date && sheet_.lacks_start(schedule)) open.push_back(own_events[i]);
    }
    if (may_be_running && extremes_.fixing_in_doubt()) return fail_for_start(*extremes_.fixing_in_doubt(), sheet_);
    if (open.empty() || terms_.state.empty()) return;
    std::vector<double> times;
    for (const PastLevel& level : past_levels(sheet_)) times.push_back(level.time);
    const History history = [&](u32 asset, double time, bool) { return sheet_.asset(asset).observation(time); };
    if (const std::optional<double> time = first_change(payoff, open, times, terms_.state.size(), history))
      fail_for_start(*time, sheet_);
  }

  const Script& terms_;
  TermSheet& sheet_;
  PayoffBuilder& payoff_;
  Maturity maturity_ = {unset, unset};
  std::map<std::string, Variable, std::less<>> state_;
  std::map<std::string_view, Expr> parameters_;
  std::vector<DatedEvent> events_;
  ScriptExtremes extremes_;
  std::size_t operations_left_ = limits::script_operations;
};

}  // namespace

Observed observed_by(const Script& terms, const MarketData& market) {
  Observed observed = {.underlying = false};
  if (!is_within_limits(terms)) return observed;
  for (const Script::Event& event : terms.events) {
    const Mentions mentions = mentions_in(tokens_of(event, terms));
    for (const auto& [base, quote] : mentions.fx_rates) {
      const std::optional<u32> from = market.currencies->find(base);
      const std::optional<u32> to = market.currencies->find(quote);
      if (from && to) observed.fx.emplace_back(*from, *to);
    }
    for (const PriceMention& price : mentions.prices) {
      observed.underlying = observed.underlying || !price.asset;
      if (const std::optional<u32> asset = price.asset ? market.find(*price.asset) : std::nullopt)
        observed.assets.push_back(*asset);
    }
  }
  return observed;
}

void define(const Script& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  if (is_within_limits(terms)) return ScriptDefinition(terms, sheet, payoff).run();
  sheet["events"].fail("a script may have at most {} events, {} bytes of statements and {} variables",
                       limits::script_events, limits::script_bytes, limits::script_variables);
}

}  // namespace lockstep
