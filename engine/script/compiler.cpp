// A recursive-descent parser that records as it reads. Both branches of an `if` run, and a select joins them.
#include "engine/script/compiler.hpp"

#include <array>
#include <utility>

#include "engine/document/spelling.hpp"
#include "engine/script/functions.hpp"
#include "engine/script/mentions.hpp"
#include "engine/script/mistake.hpp"
#include "engine/script/number_checks.hpp"
#include "engine/script/script_market.hpp"

namespace lockstep {
namespace {

using Kind = Token::Kind;

constexpr std::array keywords = {"if", "then", "else", "end", "pay", "and", "or", "not", "time"};
constexpr std::array reserved_functions = {"min", "max", "abs", "exp", "log", "sqrt", "pow", "spot"};
// A variable may have such a name.
constexpr std::array other_functions = {"floor", "normal_cdf", "lowest", "highest", "fx", "discount"};

template <class Words>
bool is_among(const Token& word, const Words& words) {
  return std::ranges::any_of(words, [&](const char* other) { return word.is(other); });
}

// Whether `else if` shares the end of the if before it. It does not where every if has an end of its own.
bool chains_ifs(const std::vector<Token>& tokens) {
  const auto count = [&](const char* word) {
    return std::ranges::count_if(tokens, [&](const Token& token) { return token.is(word); });
  };
  return count("if") != count("end");
}

constexpr std::string_view not_a_number_fault = "compares a value that is not a number, after an overflow";

class Parser {
 public:
  Parser(const ScriptEvent& event, Moment& now)
      : event_(event), now_(now), next_(event.tokens.data()), chains_ifs_(chains_ifs(event.tokens)) {}

  void run() {
    block();
    if (next_->kind != Kind::end) fail(*next_, "{} has no if before it", next_->describe());
    for (const auto& [name, token] : unread_) {
      fail(*token, "{} is never read, and only variables under state last beyond an event{}", token->describe(),
           hint(name));
    }
    require_numbers();
    for (const auto& [name, value] : values_) {
      if (const auto kept = event_.state.find(name); kept != event_.state.end()) now_[kept->second] = value;
    }
  }

 private:
  using Values = std::map<std::string_view, Expr>;

  [[noreturn]] void expected(std::string_view what) const {
    const char* advice =
        next_->is("^") ? "; a power is written pow(x, y)" : (next_->is("=") ? "; a comparison is written ==" : "");
    fail(*next_, "expected {}, not {}{}", what, next_->describe(), advice);
  }

  bool accept(std::string_view text) {
    if (!next_->is(text)) return false;
    ++next_;
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) expected(in_quotes(text));
  }

  void skip_line_breaks() {
    while (accept("\n")) {
    }
  }

  // Parses what only runs where `condition` holds. That decides its payments and its faults.
  template <class Parse>
  auto nested(Expr condition, const Parse& parse) {
    if (++depth_ > limits::script_nesting) fail(*next_, "a script may nest at most {} deep", limits::script_nesting);
    const Expr outer = active_;
    if (!condition.is(1)) active_ = outer && condition;
    auto result = parse();
    active_ = outer;
    --depth_;
    return result;
  }

  // Returns the values at its end, and leaves those at its start.
  Values branch(Expr condition, void (Parser::*parse)() = &Parser::block) {
    Values before = values_;
    return nested(condition, [&] {
      (this->*parse)();
      return std::exchange(values_, std::move(before));
    });
  }

  void block() {
    while (true) {
      while (next_->kind == Kind::separator) ++next_;
      const auto is_over = [&] { return next_->kind == Kind::end || next_->is("else") || next_->is("end"); };
      if (is_over()) return;
      statement();
      if (next_->kind == Kind::word && !is_over()) expected("a semicolon or a new line (\"do: |\" keeps line breaks)");
      if (next_->kind != Kind::separator && !is_over()) expected("an operator or the end of the statement");
    }
  }

  void statement() {
    if (accept("pay")) {
      const Expr amount = active_ && expression();
      return event_.payments ? now_.pay(amount, *event_.payments) : now_.pay(amount);
    }
    if (next_->is("if")) return conditional();
    if (const std::optional<Party> party = party_with_right(next_)) return right_to_end(*party);
    if (next_->kind != Kind::word || is_reserved(*next_))
      expected("a statement: x = ..., pay, if, holder may take or issuer may pay");
    const Token& name = *next_++;
    if (next_->kind == Kind::word && (name.is("holder") || name.is("issuer")))
      expected("\"may\", as in holder may take or issuer may pay");
    if ((name.is("elif") || name.is("elseif")) && next_->text.find('=') == std::string_view::npos)
      fail(name, "this is written else if");
    if (event_.terms.contains(name.text)) fail(name, "{} is a term of the trade, and cannot be set", name.describe());
    std::optional<Expr> value;
    for (const char* symbol : {"+=", "-=", "*=", "/="}) {
      if (value || !next_->is(symbol)) continue;
      const Token& sign = *next_++;
      const Expr old = variable(name);
      value = arithmetic(sign, old, expression());
    }
    if (!value && !accept("=")) expected(fmt::format("= or += after {}", name.describe()));
    if (!value) value = expression();
    if (!event_.state.contains(name.text) && !values_.contains(name.text)) unread_.try_emplace(name.text, &name);
    values_.insert_or_assign(name.text, *value);
    if (values_.size() > 2 * limits::script_variables) fail(name, "an event has too many variables");
  }

  void right_to_end(Party party) {
    const Token& first = *std::exchange(next_, next_ + 2);
    expect(party == Party::holder ? "take" : "pay");
    now_.may_end(party, active_, compared(first, expression()), event_.payments);
  }

  void conditional() {
    const Token& opening = *next_++;
    const Expr condition = compared(opening, expression());
    skip_line_breaks();
    expect("then");
    Values taken = branch(condition);
    const bool has_else = accept("else");
    const bool is_chained = has_else && chains_ifs_ && next_->is("if");
    Values other = has_else ? branch(!condition, is_chained ? &Parser::conditional : &Parser::block) : values_;
    if (!is_chained && next_->kind == Kind::end) fail(opening, "this if has no end");
    if (!is_chained) expect("end");
    for (const auto& [name, state] : event_.state) {
      if (taken.contains(name) != other.contains(name))
        (taken.contains(name) ? other : taken).emplace(name, now_[state]);
    }
    // A variable of the event's own that only one branch sets ends with it.
    for (const auto& [name, value] : taken) {
      const auto pair_side = other.find(name);
      if (pair_side != other.end())
        values_.insert_or_assign(name,
                                 value.is(pair_side->second) ? value : select(condition, value, pair_side->second));
    }
  }

  // The right side of `or` and `and` can fail only where it is needed.
  Expr expression() {
    Expr left = conjunction();
    for (const Token* word = next_; accept("or"); word = next_) {
      left = compared(*word, left);
      left = checks_.truth(left || checks_.as_truth(nested(!left, [&] { return compared(*word, conjunction()); })));
    }
    return left;
  }

  Expr conjunction() {
    Expr left = negation();
    for (const Token* word = next_; accept("and"); word = next_) {
      left = compared(*word, left);
      left = checks_.truth(left && checks_.as_truth(nested(left, [&] { return compared(*word, negation()); })));
    }
    return left;
  }

  Expr negation() {
    skip_line_breaks();
    const Token& word = *next_;
    return accept("not") ? checks_.truth(!nested(1, [&] { return compared(word, negation()); })) : comparison();
  }

  // A comparison, a condition, a min or a max would drop a NaN, such as infinity over infinity, without a trace.
  Expr compared(const Token& token, Expr value) {
    if (value.number()) return checked(token, {value, equal(value, value)}, not_a_number_fault);
    checks_.check(value, active_);
    return value;
  }

  void require_numbers() { now_.require(checks_.take(), fmt::format("{} {}", event_.name, not_a_number_fault)); }

  Expr comparison() {
    const auto compares = [&] {
      return next_->kind == Kind::symbol && next_->text != "=" && next_->text.find_first_of("<>=!") == 0;
    };
    const Expr left = sum();
    if (!compares()) return left;
    const Token& sign = *next_++;
    const Expr right = sum();
    if (compares()) fail(*next_, "comparisons do not chain; join them with and");
    const Expr a = compared(sign, left);
    const Expr b = compared(sign, right);
    if (sign.text[0] == '<') return checks_.truth(sign.is("<") ? a < b : a <= b);
    if (sign.text[0] == '>') return checks_.truth(sign.is(">") ? a > b : a >= b);
    return checks_.truth(sign.is("==") ? equal(a, b) : !equal(a, b));
  }

  Expr sum() {
    Expr left = product();
    while (next_->is("+") || next_->is("-")) {
      const Token& sign = *next_++;
      left = arithmetic(sign, left, product());
    }
    return left;
  }

  Expr product() {
    Expr left = factor();
    while (next_->is("*") || next_->is("/")) {
      const Token& sign = *next_++;
      left = arithmetic(sign, left, factor());
    }
    return left;
  }

  Expr arithmetic(const Token& sign, Expr a, Expr b) {
    if (sign.text[0] == '/') return checks_.combined(a, b, checked(sign, quotient(a, b), "divides by 0"));
    return checks_.combined(a, b, sign.text[0] == '*' ? a * b : (sign.text[0] == '+' ? a + b : a - b));
  }

  Expr checked(const Token& token, const Partial& result, std::string_view fault) {
    if (result.defined.number() == 0 && active_.is(1)) fail(token, "this {}", fault);
    if (result.defined.number() == 1) return result.value;
    require_numbers();  // the first fault on a path is the one that is reported
    now_.require(select(active_, result.defined, 1), fmt::format("{} {}", event_.name, fault));
    return result.value;
  }

  Expr factor() {
    skip_line_breaks();
    if (now_.size() > event_.operations_left)
      fail(*next_, "a script may have at most {} operations", limits::script_operations);
    if (accept("-")) return -nested(1, [&] { return factor(); });
    if (accept("+")) return nested(1, [&] { return factor(); });
    if (accept("time")) return checks_.sound(market_.time());
    if (accept("(")) {
      const Expr inner = nested(1, [&] { return expression(); });
      expect(")");
      return inner;
    }
    if (next_->kind == Kind::number) {
      const Parsed<double> number = parse_number(next_->text);
      if (!number.fault.empty()) fail(*next_, "{}", number.fault);
      ++next_;
      return number.value;
    }
    if (next_->kind != Kind::word || is_among(*next_, keywords)) expected("a number, a name or a bracket");
    const std::optional<int> side = side_of_price(next_);
    const Token& name = *next_++;
    if (!is_reserved(name) && !next_->is("(")) return variable(name);
    if (!is_reserved(name) && !is_among(name, other_functions)) {
      std::vector<std::string_view> known(reserved_functions.begin(), reserved_functions.end());
      known.insert(known.end(), other_functions.begin(), other_functions.end());
      fail(name, "unknown function {}{}", name.describe(), suggestion(name.text, known));
    }
    expect("(");
    const Expr result = side ? checks_.sound(price(name, *side)) : (name.is("fx") ? fx_rate() : call(name));
    expect(")");
    return result;
  }

  Expr variable(const Token& name) {
    if (const auto term = event_.terms.find(name.text); term != event_.terms.end()) return checks_.sound(term->second);
    const bool was_set = unread_.erase(name.text) != 0;
    if (const auto found = values_.find(name.text); found != values_.end()) return found->second;
    if (const auto kept = event_.state.find(name.text); kept != event_.state.end()) return now_[kept->second];
    if (was_set)
      fail(name, "{} has no value unless that if is taken; set it first, or declare it under state", name.describe());
    if (is_among(name, other_functions)) fail(name, "{} is a function, and needs its brackets", name.describe());
    fail(name, "unknown name {}, which is not under state{}", name.describe(), hint(name.text));
  }

  std::string hint(std::string_view name) const {
    std::vector<std::string_view> others;
    others.reserve(event_.state.size() + values_.size() + event_.terms.size());
    for (const auto& entry : event_.state) others.emplace_back(entry.first);
    for (const auto& entry : values_) others.push_back(entry.first);
    for (const auto& entry : event_.terms) others.push_back(entry.first);
    std::erase(others, name);
    return correction(name, others);
  }

  Expr price(const Token& function, int side) {
    if (next_->is(")")) return market_.level(function, side);
    if (next_->kind != Kind::quoted) expected("an asset's name in quotes, or nothing for the underlying");
    const Token& name = *next_++;
    if (side != 0 && !next_->is(")")) expected(in_quotes(")"));
    return market_.price(name, side);
  }

  u32 currency() {
    if (next_->kind != Kind::quoted) expected("a currency in quotes, as in fx(\"EUR\", \"USD\")");
    return market_.currency(*next_++);
  }

  Expr fx_rate() {
    const u32 base = currency();
    expect(",");
    const std::optional<Expr> rate = market_.fx_rate(base, currency());
    return rate ? checks_.sound(*rate) : 1;
  }

  Expr call(const Token& name) {
    std::vector<Expr> arguments;
    do {
      arguments.push_back(nested(1, [&] { return expression(); }));
    } while (accept(","));
    if (name.is("min") || name.is("max")) {
      if (arguments.size() < 2) fail(name, "{} takes two arguments or more", name.text);
      // With plain numbers first, a NaN in the last argument is passed on.
      std::stable_partition(arguments.begin(), arguments.end(), [](Expr x) { return x.number().has_value(); });
      for (std::size_t i = 0; i + 1 < arguments.size(); ++i) compared(name, arguments[i]);
      for (std::size_t i = 1; i < arguments.size(); ++i)
        arguments[0] = Expr::of(name.is("min") ? Op::min : Op::max, arguments[0], arguments[i]);
      return checks_.is_sound(arguments.back()) ? checks_.sound(arguments[0]) : arguments[0];
    }
    if (arguments.size() != (name.is("pow") ? 2 : 1))
      fail(name, "{} takes {}", name.text, name.is("pow") ? "two arguments" : "one argument");
    const Expr x = arguments[0];
    if (name.is("pow")) return checked(name, power(x, arguments[1]), "takes a power that is undefined");
    if (name.is("log")) return checked(name, logarithm(x), "takes the log of a number at or below 0");
    if (name.is("sqrt")) return checked(name, square_root(x), "takes the square root of a negative number");
    if (name.is("discount"))
      return checked(name, market_.zero_bond(name, x),
                     "discounts to a time before its own; discount takes years from today, like time + 0.5");
    if (name.is("floor")) return round_down(x);
    if (name.is("normal_cdf")) return normal_cdf(x);
    return name.is("abs") ? abs(x) : exp(x);
  }

  const ScriptEvent& event_;
  Moment& now_;
  ScriptMarket market_{event_, now_};
  const Token* next_;
  bool chains_ifs_;
  Values values_;  // of the variables set so far
  std::map<std::string_view, const Token*> unread_;
  NumberChecks checks_;
  Expr active_ = 1;
  std::size_t depth_ = 0;
};

}  // namespace

bool is_reserved(const Token& word) { return is_among(word, keywords) || is_among(word, reserved_functions); }

void compile_statements(const ScriptEvent& event, Moment& now) {
  try {
    Parser(event, now).run();
  } catch (Mistake& mistake) {
    event.place.fail_at(mistake.offset, std::move(mistake.cause));
  }
}

}  // namespace lockstep
