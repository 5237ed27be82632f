// Drives yaml-cpp's parser, within limits on size, depth and aliases.
#include "engine/read/document.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <fstream>
#include <optional>

#include "engine/job/place.hpp"

namespace lockstep {
namespace {

[[noreturn]] void refuse(Location location, std::string cause) {
  throw JobError("", std::move(cause), std::move(location));
}

std::string read_at_most(std::istream& stream, std::size_t bytes) {
  std::string text;
  std::array<char, 1 << 16> buffer{};
  while (stream && text.size() < bytes) {
    stream.read(buffer.data(), buffer.size());
    text.append(buffer.data(), stream.gcount());
  }
  return text;
}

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

}  // namespace

class Document::Builder : public YAML::EventHandler {
 public:
  Builder(Document& document, std::string text) : document_(document), text_(std::move(text)) {
    // After "--- " a brace cannot begin a key, so the scanner need not queue a whole JSON file.
    const std::size_t first = text_.find_first_not_of(" \t\r\n\xef\xbb\xbf");
    if (first != std::string::npos && (text_[first] == '{' || text_[first] == '[')) {
      const std::size_t line_start = text_.find_last_of("\n\xbf", first) + 1;
      marked_line_ = static_cast<int>(std::count(text_.data(), text_.data() + first, '\n'));
      text_.insert(line_start, "--- ");
    }
    metered_.emplace(text_);
  }

  NodeId run() {
    std::istream stream(&*metered_);
    try {
      YAML::Parser parser(stream);
      // A stray comma yields empty documents without end, so only one is let by: the one after a closing "---".
      while (parser.HandleNextDocument(*this)) {
        if (pending_.size() > 2 || (pending_.size() == 2 && document_.kind(pending_[1]) != Kind::empty)) {
          refuse(document_.location(pending_[1]), "a job is one YAML document, and here is more text after its end");
        }
      }
    } catch (const YAML::Exception& error) {
      if (!metered_->overrun()) refuse(locate(error.mark), "not valid YAML: " + error.msg + hint(error.mark));
    }
    check_overrun();
    if (pending_.empty() || document_.kind(pending_[0]) == Kind::empty) refuse(locate({}), "the file is empty");
    return pending_[0];
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { name(anchor, add(Kind::empty, mark), 1); }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    try {
      boost::locale::conv::utf_to_utf<char>(value, boost::locale::conv::stop);
    } catch (const boost::locale::conv::conversion_error&) {
      refuse(locate(mark), "this text is not in UTF-8; save the file with that encoding");
    }
    const NodeId node = add(Kind::text, mark);
    document_.nodes_[node].first = static_cast<u32>(document_.text_.size());
    document_.nodes_[node].size = static_cast<u32>(value.size());
    document_.text_ += value;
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

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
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

  std::pair<int, int> line_and_column(const YAML::Mark& mark) const {
    return {mark.line + 1, std::max(1, mark.column + 1 - (mark.line == marked_line_ ? 4 : 0))};
  }

  Location locate(const YAML::Mark& mark) const {
    const auto [line, column] = line_and_column(mark);
    return {document_.files_.back(), line, column};
  }

  std::string hint(const YAML::Mark& mark) const {
    const std::string_view before = std::string_view(text_).substr(0, std::max(mark.pos, 0) + 1);
    const bool has_tab = before.find('\t', before.rfind('\n') + 1) != std::string_view::npos;
    return has_tab ? "; indent with spaces, not tabs" : "";
  }

  void check_overrun() const {
    if (!metered_->overrun()) return;
    refuse({document_.files_.back()},
           fmt::format("a list or map in brackets may have at most {} entries; write it one entry to a line",
                       limits::inline_entries));
  }

  void count(std::size_t values, const YAML::Mark& mark) {
    check_overrun();
    metered_->drained();
    document_.expanded_values_ += values;
    if (document_.nodes_.size() > limits::parsed_values || document_.expanded_values_ > limits::expanded_values) {
      refuse(locate(mark), fmt::format("a job may have at most {} keys and values, or {} with its aliases written out",
                                       limits::parsed_values, limits::expanded_values));
    }
  }

  NodeId add(Kind kind, const YAML::Mark& mark) {
    count(1, mark);
    const auto [line, column] = line_and_column(mark);
    document_.nodes_.push_back({0, 0, static_cast<u32>(line), static_cast<u32>(column), kind,
                                static_cast<unsigned char>(document_.files_.size() - 1)});
    pending_.push_back(static_cast<NodeId>(document_.nodes_.size() - 1));
    return pending_.back();
  }

  void name(YAML::anchor_t anchor, NodeId node, std::size_t values) {
    if (anchor == YAML::NullAnchor) return;
    anchors_.resize(std::max(anchors_.size(), anchor + 1));
    anchors_[anchor] = {node, values};
  }

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == limits::nesting) refuse(locate(mark), fmt::format("nested over {} deep", limits::nesting));
    if (!open_.empty() && pending_.size() - open_.back().first_child > 2 * limits::trades) {
      refuse(locate(mark), fmt::format("too many entries; a job may have at most {} trades", limits::trades));
    }
    const std::size_t values_before = document_.expanded_values_;
    add(kind, mark);
    open_.push_back({anchor, pending_.size(), values_before});
  }

  void close() {
    const Open closed = open_.back();
    open_.pop_back();
    const NodeId node = pending_[closed.first_child - 1];
    document_.nodes_[node].first = static_cast<u32>(document_.children_.size());
    document_.nodes_[node].size = static_cast<u32>(pending_.size() - closed.first_child);
    document_.children_.insert(document_.children_.end(), pending_.data() + closed.first_child,
                               pending_.data() + pending_.size());
    pending_.resize(closed.first_child);
    name(closed.anchor, node, document_.expanded_values_ - closed.values_before);
  }

  Document& document_;
  std::string text_;
  std::optional<MeteredText> metered_;
  int marked_line_ = -1;
  std::vector<NodeId> pending_;  // the roots, then the children so far of each open collection
  std::vector<Open> open_;
  std::vector<Anchored> anchors_;
};

Document::NodeId Document::parse(std::istream& stream, const std::filesystem::path& name) {
  files_.push_back(name.string());
  std::string text = read_at_most(stream, limits::job_bytes + 1);
  if (stream.bad()) refuse({files_.back()}, "cannot be read: " + std::generic_category().message(errno));
  bytes_read_ += text.size();
  if (bytes_read_ > limits::job_bytes) {
    refuse({files_.back()}, fmt::format("a job may be at most {} MiB", limits::job_bytes / limits::mebibyte));
  }
  return Builder(*this, std::move(text)).run();
}

Document::NodeId Document::parse_file(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) refuse({file.string()}, "cannot be read: " + std::generic_category().message(errno));
  return parse(stream, file);
}

std::string_view Document::text(NodeId node) const {
  return kind(node) == Kind::text ? std::string_view(text_).substr(nodes_[node].first, nodes_[node].size) : "";
}

std::span<const Document::NodeId> Document::children(NodeId node) const {
  if (kind(node) == Kind::text) return {};
  return std::span(children_).subspan(nodes_[node].first, nodes_[node].size);
}

Location Document::location(NodeId node) const {
  return {files_[nodes_[node].file], static_cast<int>(nodes_[node].line), static_cast<int>(nodes_[node].column)};
}

}  // namespace lockstep
