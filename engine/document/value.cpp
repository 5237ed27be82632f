// Reads scalars, maps with merges, schedules and curves.
#include "engine/document/value.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "engine/document/fields.hpp"
#include "engine/document/spelling.hpp"

namespace lockstep {

template <>
constexpr auto keywords<Roll> = std::array{"following", "modified_following", "preceding", "none"};

namespace {

using Kind = Value::Kind;

template <class T>
void read_scalar(const Value& value, std::string_view what, Parsed<T> (*parse)(std::string_view), T& target) {
  if (!value.expect(Kind::text, what)) return;
  Parsed<T> parsed = parse(value.text());
  if (!parsed.fault.empty()) value.fail(std::move(parsed.fault));
  target = parsed.value;
}

// Between braces, the comma of 1,5 or of June 15, 2027 ends the entry, and the rest becomes a key with no value.
bool is_cut_at_comma(const Entry& before, const Value& key, Kind value) {
  const std::string_view rest = key.text();
  return value == Kind::empty && !rest.empty() && rest.front() >= '0' && rest.front() <= '9' &&
         before.value.kind() == Kind::text && before.value.location().line == key.location().line;
}

void read_window(const Value& value, Continuous& window) {
  Fields fields(value);
  bool is_continuous = true;
  fields.optional("continuous", is_continuous);
  if (!is_continuous) fields.find("continuous")->fail("must be true; for fixed times, give a schedule instead");
  fields.optional("start", window.start);
  fields.optional("end", window.end);
  fields.finish();
}

}  // namespace

bool Value::is_keyword(std::string_view keyword) const { return kind() == Kind::text && as_keyword(text()) == keyword; }

bool Value::expect(Kind wanted, std::string_view what) const {
  if (kind() == Kind::empty || (kind() == Kind::text && trimmed(text()).empty())) {
    // The parser places an empty value at whatever follows it, so this is left to be placed at its key.
    place_.fail("is empty; expected {}", what);
    return false;
  }
  if (kind() == wanted) return true;
  const std::string found = kind() == Kind::text ? in_quotes(text()) : (kind() == Kind::list ? "a list" : "a map");
  fail(fmt::format("expected {}, not {}", what, found));
  return false;
}

std::vector<Entry> Value::entries(Keys keys) const {
  if (!expect(Kind::map, "a map of keys and values")) return {};
  std::vector<Entry> result;
  result.reserve(size() / 2);
  std::unordered_map<std::string, std::size_t> last_seen_in;
  std::size_t visit = 0;
  // Depth first, so that a map's own keys outrank its merges, and an earlier merge outranks a later one.
  for (std::vector<Document::NodeId> maps = {node_}; !maps.empty(); ++visit) {
    const Document::NodeId map = maps.back();
    maps.pop_back();
    const auto children = document_->children(map);
    std::vector<Document::NodeId> merged;
    for (std::size_t i = 0; i < children.size(); i += 2) {
      const Value bare(*document_, children[i], place_);
      if (bare.kind() != Kind::text || bare.text().empty() || bare.text().size() > limits::name_bytes) {
        bare.at(place_["?"]).fail(fmt::format("a key must be text of 1 to {} bytes; quote null", limits::name_bytes));
        continue;
      }
      if (!result.empty() && is_cut_at_comma(result.back(), bare, document_->kind(children[i + 1]))) {
        result.back().value.fail(
            "a comma ends the value here; write 0.5 or 1_000, and quote a date or a script that has one");
        continue;
      }
      if (document_->kind(children[i + 1]) == Kind::empty && bare.text().find(":\u00a0") != std::string_view::npos) {
        bare.at(place_["?"]).fail("use a plain space, not a no-break one, after a colon");
        continue;
      }
      std::string name = keys == Keys::keywords ? as_keyword(bare.text()) : std::string(bare.text());
      const Value key = bare.at(place_[name]);
      const Value value(*document_, children[i + 1], key.place());
      const auto [seen, is_new] = last_seen_in.try_emplace(name, visit);
      if (!is_new && std::exchange(seen->second, visit) == visit) {
        key.fail(name == "<<" ? "this key is repeated; merge several maps with <<: [*a, *b]" : "this key is repeated");
      } else if (name == "<<") {
        for (std::size_t k = 0; k < (value.kind() == Kind::list ? value.size() : 1); ++k) {
          const Value source = value.kind() == Kind::list ? value[k] : value;
          if (source.expect(Kind::map, "a map to merge")) merged.push_back(source.node());
        }
      } else if (is_new) {
        result.push_back({std::move(name), key, value});
      }
    }
    maps.insert(maps.end(), merged.rbegin(), merged.rend());
  }
  return result;
}

void Value::check_commas() const {
  const auto digits = [](std::string_view text) {
    return text.find_first_not_of("-0123456789%") == std::string_view::npos;
  };
  const auto items = document_->children(node_);
  std::optional<std::size_t> tight;
  bool spaced = false;
  for (std::size_t i = 0; i + 1 < items.size(); ++i) {
    const std::string_view left = document_->text(items[i]);
    const std::string_view right = document_->text(items[i + 1]);
    const int gap = document_->distance(items[i], items[i + 1]) - static_cast<int>(left.size());
    spaced = spaced || gap == 2;
    if (gap == 1 && !tight && !right.empty() && !right.starts_with('-') && digits(left) && digits(right)) tight = i;
  }
  if (tight && spaced)
    (*this)[*tight].fail("this may be a number with a comma; write 0.5, or put a space after the comma");
}

std::optional<std::size_t> read_keyword(const Value& value, const std::vector<std::string_view>& known) {
  if (!value.expect(Kind::text, "a keyword")) return std::nullopt;
  Parsed<std::size_t> parsed = parse_keyword(value.text(), known);
  if (parsed.fault.empty()) return parsed.value;
  value.fail(std::move(parsed.fault));
  return std::nullopt;
}

void read(const Value& value, double& number) {
  number = unset;
  read_scalar(value, "a number", parse_number, number);
}

void read(const Value& value, std::uint64_t& number) {
  read_scalar(value, "a whole number", parse_whole_number, number);
}

void read(const Value& value, bool& flag) {
  flag = read_keyword(value, {"false", "true", "no", "yes", "off", "on"}).value_or(0) % 2 == 1;
}

void read(const Value& value, std::string& text) {
  if (!value.expect(Kind::text, "a name")) return;
  if (value.text().size() <= limits::name_bytes) {
    text = value.text();
  } else {
    value.fail(fmt::format("a name may be at most {} bytes long", limits::name_bytes));
  }
}

void read(const Value& value, Option& option) {
  if (value.is_keyword("c") || value.is_keyword("p")) {
    option = value.is_keyword("c") ? Option::call : Option::put;
  } else {
    read<Option>(value, option);
  }
}

void read(const Value& value, Time& time) { read_scalar(value, "a time", parse_time, time); }

void read(const Value& value, Date& date) {
  if (!value.expect(Kind::text, "a date")) return;
  const auto [time, fault] = parse_time(value.text());
  const bool has_digit = value.text().find_first_of("0123456789") != std::string_view::npos;
  if (!fault.empty() && has_digit) return value.fail(fault);
  if (const auto* given = std::get_if<Date>(&time.value)) {
    date = *given;
  } else {
    value.fail(fmt::format("expected a date, like 2027-06-15, not {}", in_quotes(value.text())));
  }
}

void read(const Value& value, Schedule& schedule) {
  if (value.kind() == Kind::list) return read(value, schedule.emplace<std::vector<Time>>());
  if (!value.expect(Kind::map, "a schedule: a list of times, {count: 12} or {every: 1M}")) return;
  Fields fields(value);
  const bool counted = fields.find("count") != nullptr;
  if (counted == (fields.find("every") != nullptr)) {
    if (!counted) fields.finish({"start", "end", "roll"});
    return value.fail("a schedule needs either count or every");
  }
  if (counted) {
    Count& count = schedule.emplace<Count>();
    fields.required("count", count.count);
    fields.optional("start", count.start);
    fields.optional("end", count.end);
  } else {
    Every& every = schedule.emplace<Every>();
    fields.required("every", every.period);
    fields.optional("start", every.start);
    fields.optional("end", every.end);
    fields.optional("roll", every.roll);
    fields.optional("end_of_month", every.end_of_month);
  }
  fields.finish();
}

void read(const Value& value, Monitoring& monitoring) {
  if (value.is_keyword("continuous")) {
    monitoring = Continuous{};
  } else if (value.kind() == Kind::text) {
    value.fail(fmt::format("expected continuous or a schedule, like {{every: 1D}}, not {}", in_quotes(value.text())));
  } else if (value.kind() != Kind::map || Fields(value).find("continuous") == nullptr) {
    read(value, monitoring.emplace<Schedule>());
  } else {
    read_window(value, monitoring.emplace<Continuous>());
  }
}

void read(const Value& value, Strike& strike) {
  if (value.is_keyword("floating")) {
    strike = Floating{};
  } else {
    read(value, strike.emplace<double>());
  }
}

void read(const Value& value, std::vector<Dated>& dated) {
  for (const Entry& entry : value.entries(Value::Keys::names)) {
    Dated item;
    read(entry.key, item.time);
    // Later checks know the entry by its time as they spell it, and must find any fault reported here.
    const bool has_time = parse_time(entry.name).fault.empty();
    read(has_time ? entry.value.at(value.place()[to_string(item.time)]) : entry.value, item.value);
    if (has_time) dated.push_back(item);
  }
}

}  // namespace lockstep
