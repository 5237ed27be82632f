// Reads a file, and works around what yaml-cpp does badly.
#include "engine/document/source_text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cstring>
#include <istream>

#include "engine/base/place.hpp"
#include "engine/base/sha256.hpp"

namespace lockstep {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view replacement_character = "\xef\xbf\xbd";
constexpr std::string_view document_start = "--- ";

std::string read_at_most(std::istream& stream, std::size_t bytes) {
  std::string text;
  std::array<char, 1 << 16> buffer{};
  while (stream && text.size() < bytes) {
    stream.read(buffer.data(), buffer.size());
    text.append(buffer.data(), stream.gcount());
  }
  return text;
}

// What is not text becomes U+FFFD, which does no harm in a comment.
template <class Unit>
std::string to_utf8(std::basic_string_view<Unit> units, bool& has_stray_bytes) {
  namespace utf = boost::locale::utf;
  std::string text;
  text.reserve(units.size());
  for (const Unit* next = units.begin(); next != units.end();) {
    const Unit* const first = next;
    const utf::code_point found = utf::utf_traits<Unit>::decode(next, units.end());
    if (utf::is_valid_codepoint(found)) {
      utf::utf_traits<char>::encode(found, std::back_inserter(text));
    } else {
      text += replacement_character;
      has_stray_bytes = true;
      next = first + 1;
    }
  }
  return text;
}

std::string decoded(std::string_view bytes, bool& has_stray_bytes) {
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; })) return std::string(bytes);
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return to_utf8(bytes, has_stray_bytes);
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), 2 * units.size());
  if (units.front() != u'\ufeff') {
    for (char16_t& unit : units) unit = std::rotl<std::uint16_t>(unit, 8);
  }
  if (bytes.size() % 2 != 0) units += char16_t{0xd800};  // half a character is not text
  return to_utf8<char16_t>(units, has_stray_bytes);
}

// JSON spells a character past U+FFFF as two escapes, and YAML as one.
std::string with_joined_surrogates(std::string_view text) {
  const auto half = [&](std::size_t at, unsigned first) {
    unsigned unit = 0;
    if (at + 6 <= text.size() && text[at + 1] == 'u' && text[at] == '\\')
      std::from_chars(&text[at + 2], &text[at + 5] + 1, unit, 16);
    return unit - first;
  };
  std::string joined;
  std::size_t copied = 0;
  for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', std::max(at + 2, copied))) {
    const unsigned high = half(at, 0xd800);
    const unsigned low = half(at + 6, 0xdc00);
    if (high >= 0x400 || low >= 0x400) continue;
    joined += fmt::format("{}\\U{:08x}", text.substr(copied, at - copied), 0x10000 + (high << 10 | low));
    copied = at + 12;
  }
  return joined.append(text.substr(copied));
}

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

}  // namespace

SourceText::SourceText(std::istream& stream, std::string name, std::size_t& job_bytes)
    : name_(std::move(name)), text_(read_at_most(stream, limits::job_bytes + 1)) {
  if (stream.bad()) throw JobError("", "cannot be read: " + std::generic_category().message(errno), {name_});
  job_bytes += text_.size();
  if (job_bytes > limits::job_bytes) {
    throw JobError("", fmt::format("a job may be at most {} MiB", limits::job_bytes / limits::mebibyte), {name_});
  }
  original_ = {name_, text_.size(), sha256(text_), {}};
  text_ = decoded(text_, has_stray_bytes_);
  original_.text = text_.substr(0, limits::kept_bytes);
  if (text_.starts_with(byte_order_mark)) text_.erase(0, byte_order_mark.size());
  if (text_.find('\0') != std::string::npos)
    throw JobError("", "this is not text in UTF-8, nor in UTF-16 with a byte-order mark; save it as UTF-8", {name_});
  // A carriage return alone ends a line, but not for the parsers.
  for (std::size_t at = 0; (at = text_.find('\r', at)) != std::string::npos; ++at) {
    if (text_[at + 1] != '\n') text_[at] = '\n';
  }
  if (!text_.ends_with('\n')) text_ += '\n';
}

void SourceText::prepare_for_yaml() {
  is_table_ = false;
  const std::size_t first = text_.find_first_not_of(" \t\r\n");
  if (first != std::string::npos && (text_[first] == '{' || text_[first] == '[')) {
    // After "--- " a brace cannot begin a key, so the scanner need not queue a whole JSON file.
    marked_line_ = static_cast<int>(std::count(text_.data(), text_.data() + first, '\n'));
    text_ = with_joined_surrogates(text_.insert(text_.rfind('\n', first) + 1, document_start));
  }
  // The scanner lets a quote run to the end of the file, but not over this mark.
  text_ += "...\n";
}

bool SourceText::has_stray_bytes(std::string_view scalar) const {
  return has_stray_bytes_ && scalar.find(replacement_character) != std::string_view::npos;
}

std::string_view SourceText::from(std::size_t position) const {
  return std::string_view(text_).substr(std::min(position, text_.size()));
}

Location SourceText::locate(int line, int column) const {
  return {name_, line + 1, std::max(1, column + 1 - (line == marked_line_ ? int{document_start.size()} : 0))};
}

// Spaces aside, the value's bytes stand in the source in the same order.
Location SourceText::locate_within(Location scalar, std::size_t position, std::string_view value,
                                   std::size_t offset) const {
  if (is_table_) return scalar;
  const std::string_view typed = from(position);
  std::size_t at = typed.starts_with('&') ? typed.find_first_not_of(" \t\r\n", typed.find_first_of(" \t\r\n")) : 0;
  if (at >= typed.size()) return scalar;
  const char style = typed[at];
  if (style == '|' || style == '>') at = typed.find('\n', at);
  if (style == '"' || style == '\'') ++at;
  for (std::size_t i = 0; i <= offset && i < value.size(); ++i) {
    if (is_space(value[i])) continue;
    while (at < typed.size() && typed[at] != value[i]) at += style == '"' && typed.substr(at, 2) == "\\n" ? 2 : 1;
    if (at >= typed.size()) return scalar;
    if (i < offset) ++at;
  }
  const std::string_view before = typed.substr(0, at);
  const auto lines = static_cast<int>(std::count(before.begin(), before.end(), '\n'));
  const auto column = static_cast<int>(lines == 0 ? scalar.column + at : at - before.rfind('\n'));
  return {name_, scalar.line + lines, column};
}

std::string SourceText::hint(std::size_t position) const {
  const std::string_view before = std::string_view(text_).substr(0, position + 1);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto has = [](std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
  };
  if (has(before, "\n\u00a0") || has(before, ":\u00a0"))
    return "; use plain spaces, not no-break ones, to indent and after a colon";
  if (line.starts_with('`')) return "; remove the Markdown fence";
  return marked_line_ < 0 && has(line, "\t") ? "; indent with spaces, not tabs" : "";
}

}  // namespace lockstep
