// YAML and CSV text as a compact tree that remembers where each node stood.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <map>
#include <span>
#include <string_view>

#include "engine/document/csv.hpp"
#include "lockstep/read.hpp"
#include "numerics/lane.hpp"

namespace lockstep {

// yaml-cpp's own tree takes about 40 times the size of the text, so its events build this one. An alias is a second
// reference to a node. Failures throw JobError.
class Document {
 public:
  enum class Kind : unsigned char { empty, text, list, map };
  using NodeId = u32;

  // A job that names one of the attached texts gets it in place of a file. They must outlive it.
  explicit Document(const Attachments& attached = {}) : attached_(attached.begin(), attached.end()) {}
  bool is_attached(std::string_view name) const { return attached_.contains(std::string(name)); }

  // Each adds one file, and returns its root.
  NodeId parse(std::istream& stream, const std::filesystem::path& name);
  NodeId parse_file(const std::filesystem::path& file);
  // A list with a map for each row. `ignored` gets the names of the columns that are not read.
  NodeId parse_csv(const std::filesystem::path& file, const CsvLayout& layout,
                   std::vector<std::string>* ignored = nullptr);

  Kind kind(NodeId node) const { return nodes_[node].kind; }
  std::string_view text(NodeId node) const;
  std::span<const NodeId> children(NodeId node) const;  // a map has key, value, key, value...
  Location location(NodeId node) const;
  Location location(NodeId node, std::size_t offset) const;  // of a byte of its text
  int distance(NodeId from, NodeId to) const { return nodes_[to].position - nodes_[from].position; }  // in bytes
  std::vector<JobFile> files() const;

  // A new list or map, which stands where `like` does.
  NodeId copy_with(NodeId like, std::span<const NodeId> children);

  NodeId map_at(NodeId like, std::span<const NodeId> children);  // likewise, whatever kind that is

  // Every reference to `node` now leads to `replacement`.
  void replace(NodeId node, NodeId replacement) { nodes_[node] = nodes_[replacement]; }

 private:
  class Builder;
  class TableBuilder;

  struct Node {
    u32 first, size;             // in text_ or children_
    int position, line, column;  // as the parser counts them
    Kind kind;
    std::uint16_t source;
  };

  SourceText& add_source(std::istream& stream, const std::filesystem::path& name);
  SourceText& add_source(const std::filesystem::path& file);
  NodeId parse_yaml(SourceText& source);
  // As YAML. All of it then stands at the cell.
  NodeId parse_cell(const SourceText& source, std::string text, int line, int column);
  // In the latest source, and with no content yet.
  NodeId add_node(Kind kind, int position, int line, int column);
  void set_children(NodeId node, std::span<const NodeId> children);

  std::map<std::string, std::string_view> attached_;
  std::vector<Node> nodes_;
  std::vector<NodeId> children_;
  std::string text_;
  std::vector<SourceText> sources_;
  std::size_t bytes_read_ = 0;
  std::size_t expanded_values_ = 0;
};

}  // namespace lockstep
