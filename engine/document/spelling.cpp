// Numbers, dates and tenors from text, and times back into it.
#include "engine/document/spelling.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "engine/base/place.hpp"

namespace lockstep {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return c >= 'a' && c <= 'z'; }
bool all_digits(std::string_view text) { return !text.empty() && std::all_of(text.begin(), text.end(), is_digit); }

// Only if all of the text is the number.
template <class T, class... Base>
std::optional<T> convert(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string lower_case(std::string_view text) {
  std::string result(trimmed(text));
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

// With a plain minus sign, no plus sign, and no underscores between digits.
std::string plain_number(std::string_view text) {
  std::string spelt = lower_case(text);
  if (spelt.starts_with("\u2212")) spelt.erase(0, 2).front() = '-';
  if (spelt.starts_with('+') && !spelt.starts_with("+-")) spelt.erase(0, 1);
  std::string plain;
  for (std::size_t i = 0; i < spelt.size(); ++i) {
    if (spelt[i] != '_' || i == 0 || !is_digit(spelt[i - 1]) || !is_digit(spelt[i + 1])) plain += spelt[i];
  }
  return plain;
}

struct ShareUnit {
  std::string_view suffix;
  int decimals;
};

const ShareUnit* share_unit_of(std::string_view plain) {
  static constexpr std::array<ShareUnit, 3> units = {{{"%", 2}, {"bp", 4}, {"bps", 4}}};
  const auto* found = std::ranges::find_if(units, [&](const ShareUnit& unit) { return plain.ends_with(unit.suffix); });
  return found != units.end() ? found : nullptr;
}

// Moves the exponent rather than dividing, so that 7% has the bits of 0.07.
std::string from_share(std::string_view number, int decimals) {
  const std::size_t e = std::min(number.find('e'), number.size());
  const std::optional<short> exponent = e < number.size() ? convert<short>(plain_number(number.substr(e + 1))) : 0;
  return exponent ? fmt::format("{}e{}", number.substr(0, e), *exponent - decimals) : "";
}

// Runs of digits and runs of letters, or nothing if anything but a date's punctuation is between them.
std::vector<std::string_view> date_parts(std::string_view text) {
  std::vector<std::string_view> parts;
  for (const auto* at = text.begin(); at != text.end() && parts.size() < 5;) {
    const auto* end = std::find_if_not(at, text.end(), is_digit(*at) ? is_digit : is_letter);
    const std::string_view part(at, end);
    if (part.empty() && std::string_view("-/., ").find(*at) == std::string_view::npos) return {};
    if (!part.empty() && part != "st" && part != "nd" && part != "rd" && part != "th") parts.push_back(part);
    at = std::max(end, at + 1);
  }
  return parts;
}

unsigned month_number(std::string_view word) {
  constexpr std::array<std::string_view, 12> months = {"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
  for (unsigned i = 0; i < months.size(); ++i) {
    if (word.size() >= 3 && months.at(i).starts_with(word)) return i + 1;
  }
  return 0;
}

Parsed<Time> make_date(std::string_view text, std::string_view year, unsigned month, std::string_view day) {
  if (year.size() != 4 || day.size() > 2) {
    return {{}, fmt::format("{} is ambiguous; write the year first and in full, like 2027-06-15", in_quotes(text))};
  }
  const Date date(std::chrono::year(convert<int>(year).value_or(0)), std::chrono::month(month),
                  std::chrono::day(convert<unsigned>(day).value_or(0)));
  if (!date.ok()) return {{}, fmt::format("{} is not a day of the calendar", in_quotes(text))};
  return {date};
}

std::optional<Parsed<Time>> parse_date(std::string_view text, std::string_view lower) {
  // Spreadsheets and data frames add midnight to a date.
  for (const std::string_view zone : {"z", "+00:00"}) lower.remove_suffix(lower.ends_with(zone) ? zone.size() : 0);
  for (const std::string_view midnight : {"00:00:00.000", "00:00:00", "00:00"}) {
    const std::size_t kept = lower.size() - midnight.size() - 1;
    if (lower.size() > midnight.size() && lower.ends_with(midnight) && (lower[kept] == 't' || lower[kept] == ' ')) {
      lower = lower.substr(0, kept);
    }
  }
  std::vector<std::string_view> parts = date_parts(lower);
  if (lower.size() == 8 && all_digits(lower)) parts = {lower.substr(0, 4), lower.substr(4, 2), lower.substr(6)};
  if (parts.size() != 3) return std::nullopt;
  const auto word = std::find_if_not(parts.begin(), parts.end(), all_digits);
  if (word == parts.end()) {
    return make_date(text, parts[0], parts[1].size() > 2 ? 0 : *convert<unsigned>(parts[1]), parts[2]);
  }
  const unsigned month = month_number(*word);
  parts.erase(word);
  if (month == 0 || !all_digits(parts[0]) || !all_digits(parts[1])) return std::nullopt;
  return parts[0].size() == 4 ? make_date(text, parts[0], month, parts[1]) : make_date(text, parts[1], month, parts[0]);
}

std::optional<Tenor> parse_tenor(std::string_view plain) {
  constexpr std::array<std::string_view, 4> units = {"days", "weeks", "months", "years"};
  const auto* letters = std::find_if(plain.begin(), plain.end(), is_letter);
  const std::string_view unit(letters, plain.end());
  const std::optional<int> count = convert<int>(trimmed(std::string_view(plain.begin(), letters)));
  for (std::size_t i = 0; count && !unit.empty() && i < units.size(); ++i) {
    if (units.at(i).starts_with(unit)) return Tenor{*count, static_cast<Tenor::Unit>(i)};
  }
  return std::nullopt;
}

// Years and months, like 1Y6M, or weeks and days. A sign in front is for both parts.
std::optional<Parsed<Time>> parse_two_tenors(std::string_view text, std::string_view plain) {
  using Unit = Tenor::Unit;
  const auto* cut = std::find_if(std::find_if(plain.begin(), plain.end(), is_letter), plain.end(), is_digit);
  const std::optional<Tenor> first = parse_tenor(trimmed({plain.begin(), cut}));
  const std::optional<Tenor> second = parse_tenor({cut, plain.end()});
  if (!first || !second) return std::nullopt;
  const bool in_months = first->unit == Unit::years && second->unit == Unit::months;
  const bool in_days = first->unit == Unit::weeks && second->unit == Unit::days;
  const std::int64_t count = std::abs(std::int64_t{first->count}) * (in_months ? 12 : 7) + second->count;
  if ((!in_months && !in_days) || count > std::numeric_limits<int>::max()) {
    return {{{}, in_quotes(text) + " is not one tenor; join only years with months (1Y6M) or weeks with days (2W3D)"}};
  }
  return {{Tenor{static_cast<int>(plain.starts_with('-') ? -count : count), second->unit}}};
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto is_plain = [](char c) { return c > ' ' && c < '\x7f'; };
  if (text.empty() || (is_plain(text.front()) && is_plain(text.back()))) return text;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0", "\u202f"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string as_keyword(std::string_view text) {
  std::string keyword = lower_case(text);
  std::replace_if(
      keyword.begin(), keyword.end(), [](char c) { return c == '-' || c == ' '; }, '_');
  return keyword;
}

Parsed<std::size_t> parse_keyword(std::string_view text, const std::vector<std::string_view>& known) {
  const std::string keyword = as_keyword(text);
  const auto found = std::find(known.begin(), known.end(), keyword);
  if (found != known.end()) return {static_cast<std::size_t>(found - known.begin())};
  return {0, fmt::format("{} is not known to this version{}", in_quotes(text), suggestion(keyword, known))};
}

bool is_spelt_as_share(std::string_view text) { return share_unit_of(lower_case(text)) != nullptr; }

Parsed<double> parse_number(std::string_view text) {
  std::string plain = plain_number(text);
  if (const ShareUnit* unit = share_unit_of(plain))
    plain = from_share(trimmed(std::string_view(plain).substr(0, plain.size() - unit->suffix.size())), unit->decimals);
  const std::optional<double> number = convert<double>(plain);
  if (number && std::isfinite(*number)) return {*number + 0.0};
  if (text.find(',') != std::string_view::npos && std::any_of(text.begin(), text.end(), is_digit)) {
    return {unset, fmt::format("{} has a comma; write decimals as 0.5 and thousands as 1_000", in_quotes(text))};
  }
  return {unset, fmt::format("{} is not a finite number; write one like -1500, 1e6, 2.5% or 5bp", in_quotes(text))};
}

Parsed<std::uint64_t> parse_whole_number(std::string_view text) {
  const std::string plain = plain_number(text);
  const bool hex = plain.starts_with("0x");
  if (const auto exact = convert<std::uint64_t>(plain.substr(hex ? 2 : 0), hex ? 16 : 10)) return {*exact};
  const auto [number, fault] = parse_number(text);
  if (!fault.empty()) return {0, fault};
  if (number < 0 || number != std::floor(number)) return {0, in_quotes(text) + " is not a whole number from 0 up"};
  if (number >= 0x1p64) return {0, in_quotes(text) + " is too large"};
  if (number >= 0x1p53) return {0, in_quotes(text) + " is too large to be exact in this form; write out its digits"};
  return {static_cast<std::uint64_t>(number)};
}

Parsed<Time> parse_time(std::string_view text) {
  const std::string plain = plain_number(text);
  const bool compact_date = plain.size() == 8 && all_digits(plain);
  if (const auto years = convert<double>(plain); years && std::isfinite(*years) && !compact_date) return {*years};
  if (const std::optional<Tenor> tenor = parse_tenor(plain)) return {*tenor};
  if (std::optional<Parsed<Time>> tenor = parse_two_tenors(text, plain)) return *tenor;
  if (std::optional<Parsed<Time>> date = parse_date(text, lower_case(text))) return *date;
  if (text.find(',') != std::string_view::npos) return {{}, parse_number(text).fault};
  return {{}, in_quotes(text) + " is not a time; write years (1.5), a date (2027-06-15) or a whole tenor (18M)"};
}

std::string to_string(Date date) {
  return fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
}

std::string to_string(const Time& time) {
  if (const auto* date = std::get_if<Date>(&time.value)) return to_string(*date);
  if (const auto* tenor = std::get_if<Tenor>(&time.value)) {
    return fmt::format("{}{}", tenor->count, std::string_view("DWMY").at(static_cast<std::size_t>(tenor->unit)));
  }
  return fmt::format("{}", std::get<double>(time.value));
}

}  // namespace lockstep
