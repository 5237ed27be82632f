// Drives yaml-cpp's parser, within limits on size, depth and aliases.
#include "engine/document/document.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <sstream>

#include "engine/base/place.hpp"

namespace lockstep {
namespace {

[[noreturn]] void refuse(Location location, std::string cause) {
  throw JobError("", std::move(cause), std::move(location));
}

// The parser gives the escapes \_ and \N as single bytes of Latin-1. All else in a scalar is UTF-8.
void append_scalar(std::string& text, std::string_view scalar) {
  int trailing = 0;  // bytes that the character in hand still has
  for (const char byte : scalar) {
    const int leading_ones = std::countl_one(static_cast<unsigned char>(byte));
    if (leading_ones == 1 && trailing == 0) text += '\xc2';
    trailing = std::max((leading_ones == 1 ? trailing : leading_ones) - 1, 0);
    text += byte;
  }
}

// No tag, or one that only says what kind of value follows.
bool is_harmless(std::string_view tag) {
  constexpr std::string_view standard = "tag:yaml.org,2002:";
  constexpr std::array<std::string_view, 10> kinds = {"str",       "int", "float", "bool",  "null",
                                                      "timestamp", "seq", "map",   "merge", "python/tuple"};
  if (!tag.starts_with(standard)) return tag.empty() || tag == "?" || tag == "!";
  return std::ranges::find(kinds, tag.substr(standard.size())) != kinds.end();
}

}  // namespace

// The scanner queues the tokens of a bracketed collection, some 250 bytes an entry, for as long as the collection
// might turn out to be a key. This hands it the text in pieces, and stops when too much has gone in with nothing out.
class MeteredText : public std::streambuf {
 public:
  explicit MeteredText(std::string& text) : text_(text) { setg(text.data(), text.data(), text.data()); }

  void drained() { pending_ = 0; }
  bool overrun() const { return pending_ > limits::inline_entries; }

 protected:
  int_type underflow() override {
    char* end = std::min(gptr() + 4096, text_.data() + text_.size());
    pending_ += std::count_if(gptr(), end, [](char c) { return c == ',' || c == ':' || c == '[' || c == '{'; });
    if (end == gptr() || overrun()) return traits_type::eof();
    setg(text_.data(), gptr(), end);
    return traits_type::to_int_type(*gptr());
  }

 private:
  std::string& text_;
  std::size_t pending_ = 0;
};

class Document::Builder : public YAML::EventHandler {
 public:
  // The text is the source's, or else that of one of its cells.
  Builder(Document& document, const SourceText& source, std::string& text, std::optional<YAML::Mark> cell = {})
      : document_(document), source_(source), text_(text), cell_(cell), metered_(text) {}

  NodeId run() {
    std::istream stream(&metered_);
    try {
      YAML::Parser parser(stream);
      // A stray comma yields empty documents without end, so only one is let by: the one after a closing "---".
      while (parser.HandleNextDocument(*this)) {
        if (pending_.size() > 2 || (pending_.size() == 2 && document_.kind(pending_[1]) != Kind::empty)) {
          if (cell_) refuse(locate({}), "this cell has more text after its list or map");
          refuse(document_.location(pending_[1]), "a job is one YAML document, and here is more text after its end");
        }
      }
    } catch (const YAML::Exception& error) {
      check_overrun();
      if (cell_)
        refuse(locate(error.mark), "this cell starts like a list or a map, but is not valid YAML: " + error.msg);
      if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR && !pending_.empty()) {
        refuse(document_.location(pending_.back()), "not valid YAML: a quote that opens after this is never closed");
      }
      refuse(locate(error.mark), "not valid YAML: " + error.msg + source_.hint(std::max(error.mark.pos, 0)));
    }
    check_overrun();
    if (pending_.empty() || document_.kind(pending_[0]) == Kind::empty) refuse(locate({}), "the file is empty");
    return pending_[0];
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // In capitals it is more likely a name than a missing value.
    const std::string word = text_.substr(std::min<std::size_t>(std::max(mark.pos, 0), text_.size()), 4);
    if (word == "NULL" || word == "Null") return OnScalar(mark, "", anchor, word);
    name(anchor, add(Kind::empty, mark), 1);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    check_tag(tag, mark);
    if (source_.has_stray_bytes(value))
      refuse(locate(mark), "this text is not in UTF-8; save the file with that encoding");
    const NodeId node = add(Kind::text, mark);
    document_.nodes_[node].first = static_cast<u32>(document_.text_.size());
    append_scalar(document_.text_, value);
    document_.nodes_[node].size = static_cast<u32>(document_.text_.size()) - document_.nodes_[node].first;
    // Long text weighs more, so that aliases cannot multiply it without bound.
    const std::size_t extra = value.size() / 16;
    count(extra, mark);
    name(anchor, node, 1 + extra);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (anchor >= anchors_.size() || anchors_[anchor].values == 0) {
      refuse(locate(mark), "this alias is inside the value that it names");
    }
    count(anchors_[anchor].values, mark);
    pending_.push_back(anchors_[anchor].node);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    check_tag(tag, mark);
    open(Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    check_tag(tag, mark);
    open(Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Anchored {
    NodeId node = 0;
    std::size_t values = 0;  // 0 until the node is complete
  };

  struct Open {
    YAML::anchor_t anchor;
    std::size_t first_child, values_before;
  };

  Location locate(const YAML::Mark& mark) const {
    return source_.locate(cell_.value_or(mark).line, cell_.value_or(mark).column);
  }

  void check_tag(const std::string& tag, const YAML::Mark& mark) const {
    if (is_harmless(tag)) return;
    refuse(locate(mark),
           fmt::format("the tag {} has no meaning in a job; write the value itself, or quote text that starts with !",
                       in_quotes(tag)));
  }

  void check_overrun() const {
    if (!metered_.overrun()) return;
    refuse({source_.name()},
           fmt::format("a list or map in brackets may have at most {} entries; write it one entry to a line",
                       limits::inline_entries));
  }

  void count(std::size_t values, const YAML::Mark& mark) {
    check_overrun();
    metered_.drained();
    document_.expanded_values_ += values;
    if (document_.nodes_.size() > limits::parsed_values || document_.expanded_values_ > limits::expanded_values) {
      refuse(locate(mark), fmt::format("a job may have at most {} keys and values, or {} with its aliases written out",
                                       limits::parsed_values, limits::expanded_values));
    }
  }

  NodeId add(Kind kind, const YAML::Mark& mark) {
    count(1, mark);
    if (!open_.empty() && pending_.size() - open_.back().first_child > 2 * limits::trades) {
      refuse(locate(mark), fmt::format("too many entries; a job may have at most {} trades", limits::trades));
    }
    pending_.push_back(document_.add_node(kind, mark.pos, cell_.value_or(mark).line, cell_.value_or(mark).column));
    return pending_.back();
  }

  void name(YAML::anchor_t anchor, NodeId node, std::size_t values) {
    if (anchor == YAML::NullAnchor) return;
    anchors_.resize(std::max(anchors_.size(), anchor + 1));
    anchors_[anchor] = {node, values};
  }

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == limits::nesting) refuse(locate(mark), fmt::format("nested over {} deep", limits::nesting));
    const std::size_t values_before = document_.expanded_values_;
    add(kind, mark);
    open_.push_back({anchor, pending_.size(), values_before});
  }

  void close() {
    const Open closed = open_.back();
    open_.pop_back();
    const NodeId node = pending_[closed.first_child - 1];
    document_.set_children(node, std::span(pending_).subspan(closed.first_child));
    pending_.resize(closed.first_child);
    name(closed.anchor, node, document_.expanded_values_ - closed.values_before);
  }

  Document& document_;
  const SourceText& source_;
  const std::string& text_;
  std::optional<YAML::Mark> cell_;
  MeteredText metered_;
  std::vector<NodeId> pending_;  // the roots, then the children so far of each open collection
  std::vector<Open> open_;
  std::vector<Anchored> anchors_;
};

SourceText& Document::add_source(std::istream& stream, const std::filesystem::path& name) {
  if (sources_.size() == limits::job_files)
    refuse({name.string()}, fmt::format("a job may name at most {} files", limits::job_files));
  return sources_.emplace_back(stream, name.string(), bytes_read_);
}

SourceText& Document::add_source(const std::filesystem::path& file) {
  if (const auto found = attached_.find(file.string()); found != attached_.end()) {
    std::istringstream stream{std::string(found->second)};
    return add_source(stream, file);
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) refuse({file.string()}, "cannot be read: " + std::generic_category().message(errno));
  return add_source(stream, file);
}

Document::NodeId Document::add_node(Kind kind, int position, int line, int column) {
  nodes_.push_back({.first = 0,
                    .size = 0,
                    .position = position,
                    .line = line,
                    .column = column,
                    .kind = kind,
                    .source = static_cast<std::uint16_t>(sources_.size() - 1)});
  return static_cast<NodeId>(nodes_.size() - 1);
}

void Document::set_children(NodeId node, std::span<const NodeId> children) {
  nodes_[node].first = static_cast<u32>(children_.size());
  nodes_[node].size = static_cast<u32>(children.size());
  children_.insert(children_.end(), children.begin(), children.end());
}

Document::NodeId Document::parse(std::istream& stream, const std::filesystem::path& name) {
  return parse_yaml(add_source(stream, name));
}

Document::NodeId Document::parse_yaml(SourceText& source) {
  source.prepare_for_yaml();
  return Builder(*this, source, source.text()).run();
}

Document::NodeId Document::parse_file(const std::filesystem::path& file) { return parse_yaml(add_source(file)); }

Document::NodeId Document::parse_cell(const SourceText& source, std::string text, int line, int column) {
  YAML::Mark cell;
  cell.line = line;
  cell.column = column;
  return Builder(*this, source, text, cell).run();
}

Document::NodeId Document::map_at(NodeId like, std::span<const NodeId> children) {
  const NodeId made = copy_with(like, children);
  nodes_[made].kind = Kind::map;
  return made;
}

Document::NodeId Document::copy_with(NodeId like, std::span<const NodeId> children) {
  nodes_.push_back(nodes_[like]);
  const auto made = static_cast<NodeId>(nodes_.size() - 1);
  set_children(made, children);
  return made;
}

std::string_view Document::text(NodeId node) const {
  return kind(node) == Kind::text ? std::string_view(text_).substr(nodes_[node].first, nodes_[node].size) : "";
}

std::span<const Document::NodeId> Document::children(NodeId node) const {
  if (kind(node) == Kind::text) return {};
  return std::span(children_).subspan(nodes_[node].first, nodes_[node].size);
}

Location Document::location(NodeId node) const {
  return sources_[nodes_[node].source].locate(nodes_[node].line, nodes_[node].column);
}

Location Document::location(NodeId node, std::size_t offset) const {
  return sources_[nodes_[node].source].locate_within(location(node), nodes_[node].position, text(node), offset);
}

std::vector<JobFile> Document::files() const {
  std::vector<JobFile> files;
  files.reserve(sources_.size());
  for (const SourceText& source : sources_) files.push_back(source.original());
  return files;
}

}  // namespace lockstep
