// What has been corrected since numerics 3, trade by trade. Where it cannot be told, a sum is run again.
#include "engine/checkpoint/migration.hpp"

#include <fmt/ranges.h>

#include "engine/program/smoothing.hpp"
#include "engine/script/tokens.hpp"
#include "engine/trade/term_sheet.hpp"
#include "engine/trade/time_grid.hpp"

namespace lockstep {
namespace {

// Whether the terms mean something else now.
class TermsReview {
 public:
  explicit TermsReview(const Clock& clock) : clock_(clock) {}

  template <class AnyTerms>
  bool has_changed(const AnyTerms& terms) {
    if constexpr (requires { terms.expiry; }) expiry_ = terms.expiry;
    start_ = start_of(terms);
    return differs(terms);
  }

 private:
  template <class AnyTerms>
  bool differs(const AnyTerms& /*terms*/) {
    return false;
  }
  bool differs(const Asian& terms) { return keeps_month_ends(terms.fixings); }
  bool differs(const Cliquet& terms) { return keeps_month_ends(terms.resets); }
  bool differs(const VarianceSwap& terms) { return keeps_month_ends(terms.fixings); }
  bool differs(const Barrier& terms) {
    return watches_more(terms.monitoring, terms.touched == false && terms.knock == Barrier::Knock::in);
  }
  bool differs(const Lookback& terms) { return watches_more(terms.monitoring, terms.extreme.has_value()); }

  bool differs(const Autocallable& terms) {
    if (keeps_month_ends(terms.observations)) return true;
    if (!terms.knock_in || !terms.knock_in->monitoring) return false;
    const auto* schedule = std::get_if<Schedule>(&*terms.knock_in->monitoring);
    const bool gives_times = schedule != nullptr && (schedule->index() == 0 || own_start(*schedule));
    return (start_ && !gives_times) || watches_more(*terms.knock_in->monitoring, terms.knock_in->touched == false);
  }

  // A NaN in a comparison was lost, and comes from an overflow.
  bool differs(const Script& terms) {
    return std::ranges::any_of(terms.events, [&](const Script::Event& event) {
      const auto may_overflow = [](const Token& token) { return token.is("exp") || token.is("pow"); };
      const auto compares = [](const Token& token) {
        return token.is("if") || token.is("min") || token.is("max") || token.text.find_first_of("<>") == 0;
      };
      const std::vector<Token> tokens = tokenise(event.statements);
      overflows_ = overflows_ || std::ranges::any_of(tokens, may_overflow);
      compares_ = compares_ || std::ranges::any_of(tokens, compares);
      return keeps_month_ends(event.at) || (overflows_ && compares_);
    });
  }

  double years(const std::optional<Time>& time) { return time ? clock_.years(*time, Place(ignored_, "")) : 0; }

  bool keeps_month_ends(const Schedule& schedule) {
    const auto* every = std::get_if<Every>(&schedule);
    if (every == nullptr) return false;
    Every as_it_was = *every;
    as_it_was.end_of_month = false;
    const auto times = [&](const Every& form) {
      return clock_.times(form, years(start_), expiry_ ? std::optional(years(expiry_)) : std::nullopt,
                          Place(ignored_, ""));
    };
    return times(*every) != times(as_it_was);
  }

  // `today_may_count` if a trade that now watches today as well could still have paths, and another value on them.
  bool watches_more(const Monitoring& monitoring, bool today_may_count) {
    const auto* schedule = std::get_if<Schedule>(&monitoring);
    return schedule != nullptr && (keeps_month_ends(*schedule) || (today_may_count && !own_start(*schedule) &&
                                                                   clock_.always_includes_origin(*schedule)));
  }

  const Clock& clock_;
  Faults ignored_{0};
  std::optional<Time> expiry_, start_;
  bool overflows_ = false, compares_ = false;
};

// Null under any other model.
const Heston* heston_in(const AssetData& asset) {
  const auto* bates = std::get_if<Bates>(&asset.inputs->model);
  return bates != nullptr ? &bates->diffusion : std::get_if<Heston>(&asset.inputs->model);
}

bool has_other_steps(const BookedTrade& trade, const AssetData& asset) {
  const bool is_heston = heston_in(asset) != nullptr;
  if (std::ranges::any_of(trade.payoff.events, &Event::continuous)) return is_heston || asset.jumps;
  const auto asked = static_cast<double>(trade.sampling.steps_per_year);
  return is_heston && asked * trade.payoff.last_time() < min(asked, 64.0);
}

// Its adjoints were wrong, or are now taken from other ramps.
bool has_other_smoothing(const BookedTrade& trade, const MarketData& market) {
  const auto has_step = [](const std::vector<Site>& sites) {
    return std::ranges::any_of(sites, [](const Site& site) { return site.kind == Site::Kind::crossing; });
  };
  const bool has_steps = trade.payoff.is_scripted || std::ranges::any_of(find_sites(trade.payoff), has_step);
  const auto is_at_zero = [&](u32 asset) {
    const Heston* heston = heston_in(market.assets[asset]);
    return heston != nullptr && min(min(heston->kappa, heston->theta), min(heston->sigma, 1 - abs(heston->rho))) < 1e-5;
  };
  return has_steps || trade.payoff.is_at_a_kink || std::ranges::any_of(trade.payoff.assets, is_at_zero);
}

// Its theta moved the steps, and not their discounts.
bool pays_between_knots(const BookedTrade& trade, const MarketData& market) {
  const auto pays_at_any_time = [](const Event& event) {
    return event.continuous && std::ranges::count(event.columns, Column::Kind::discount, &Column::kind) > 0;
  };
  return std::ranges::any_of(trade.payoff.events, pays_at_any_time) && !TimeGrid(trade, market).is_knots_alone();
}

}  // namespace

Migration::Migration(const Book& job, Format1Records& unclaimed)
    : job_(job), unclaimed_(unclaimed), first_in_doubt_(job.trades.size()), first_resized_(job.trades.size()) {
  for (const BookedTrade& trade : job.trades) {
    const Change change = changes_.emplace_back(change_of(trade));
    // Training was refused past a lower limit, a lookback past its end without `extreme`, and a trade that was too
    // large for one of the Greeks.
    const auto is_left_out = [&](Greek greek) { return job.asks_for(greek) && !job.wants(greek, trade); };
    const bool was_sound = unclaimed.contains({0, trade.position}) ||
                           (change != Change::price && std::ranges::none_of(job.spec->greeks, is_left_out));
    if (!trade.faults.empty() || !trade.tails.heavy.empty() || !was_sound)
      first_in_doubt_ = std::min(first_in_doubt_, trade.position);
    if (change == Change::nothing) continue;
    first_resized_ = std::min(first_resized_, trade.position);
    for (const u32 asset : trade.payoff.assets) first_resized_on_.try_emplace(asset, trade.position);
  }
}

Migration::Change Migration::change_of(const BookedTrade& trade) const {
  const Payoff& payoff = trade.payoff;
  if (!trade.faults.empty() || payoff.status == Payoff::Status::expired) return Change::nothing;
  if (payoff.status == Payoff::Status::certain) return Change::bump_sizes;
  const Terms& terms = job_.spec->instruments[trade.position].terms;
  const MarketData& market = job_.market;
  const auto for_any_asset = [&](const auto& test) {
    return std::ranges::any_of(payoff.assets, [&](u32 asset) { return test(market.assets[asset]); });
  };
  if (payoff.right || trade.tails.is_tilted ||
      for_any_asset([&](const AssetData& asset) { return has_other_steps(trade, asset); }) ||
      std::visit([&](const auto& held) { return TermsReview(market.clock).has_changed(held); }, terms)) {
    return Change::price;
  }
  if (has_other_smoothing(trade, market) || pays_between_knots(trade, market)) return Change::smoothing;
  const bool has_peak =
      for_any_asset([&](const AssetData& asset) { return asset.diffusion->peak_width(payoff.last_time()) < 0.71; });
  const bool compares_today =
      payoff.level_distance < 1 || payoff.is_at_a_level || std::holds_alternative<Lookback>(terms);
  return payoff.assets.size() > 1 || has_peak || compares_today ? Change::bump_sizes : Change::nothing;
}

// A record goes by its trade's position among those of its run, so all before it must be the same as they were.
bool Migration::has_kept_its_place(const RunKey& key, std::size_t position) const {
  if (key == RunKey()) return true;
  if (position > first_in_doubt_) return false;
  return std::ranges::all_of(key.moves, [&](const Move& move) {
    if (move.input == "time") return position <= first_resized_;
    if (move.input == "rate") return position < first_resized_;
    const auto first = first_resized_on_.find(job_.market.find(move.asset).value_or(0));
    return first == first_resized_on_.end() || position < first->second;
  });
}

void Migration::claim(const RunKey& key, Wave wave, const Book& book, Ledger& ledger) {
  const std::optional<u64> label = format_1_label(key, wave, job_.market);
  const Change fatal = key.kind == RunKey::Kind::price ? Change::price : Change::smoothing;
  u64 index = 0;
  for (const BookedTrade& trade : book.trades) {
    if (trade.replica != 0) continue;
    const auto found = label ? unclaimed_.find({*label, index}) : unclaimed_.end();
    ++index;
    if (trade.payoff.status != Payoff::Status::simulated || !trade.faults.empty()) continue;
    const Change change = changes_[trade.position];
    if (change >= fatal || trade.tails.is_tilted || !has_kept_its_place(key, trade.position)) {
      if (unclaimed_.contains({0, trade.position}) || found != unclaimed_.end()) repeated_.insert(trade.position);
    } else if (found != unclaimed_.end()) {
      Record record = record_of_format_1(found->second);
      if (record.tallies.size() != trade.sampling.replicates) {
        repeated_.insert(trade.position);
      } else {
        ledger.records.try_emplace(key_of(trade), std::move(record));
      }
      if (*label != 0) unclaimed_.erase(found);  // the prices' own show which trades were sound
    }
  }
}

std::string Migration::notice() const {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> ids;
  for (auto next = repeated_.begin(); next != repeated_.end() && ids.size() < most_named; ++next)
    ids.push_back(in_quotes(job_.trades[*next].id));
  if (ids.empty()) return "";
  return fmt::format(
      "the checkpoint is of numerics {}; sums whose estimates have since been corrected, or that could not be told "
      "from those, were run again, for {}{}",
      format_1_numerics, fmt::join(ids, ", "),
      repeated_.size() > ids.size() ? fmt::format(" and {} more", repeated_.size() - ids.size()) : "");
}

}  // namespace lockstep
