// Makes each row of a CSV file the map that YAML would give: its columns' keys nest, and its cells are the values.
#include <unordered_map>

#include "engine/base/place.hpp"
#include "engine/document/document.hpp"

namespace lockstep {

class Document::TableBuilder {
 public:
  TableBuilder(Document& document, const SourceText& source, const CsvFile& file)
      : document_(document), source_(source), columns_(file.columns()) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].keys.size() > limits::nesting) refuse(i, fmt::format("nested over {} deep", limits::nesting));
      Branch* branch = &root_;
      for (const std::string& key : columns_[i].keys) branch = &branch_of(*branch, key, i);
      if (branch != &root_) branch->column = i;
    }
  }

  NodeId add_row(int line, std::span<std::string> cells) {
    line_ = line;
    cells_ = cells;
    if (document_.nodes_.size() > limits::parsed_values)
      refuse(0, fmt::format("a job may have at most {} keys and values", limits::parsed_values));
    return *add_map(root_);
  }

 private:
  // A book repeats its schedules, and YAML is slow to parse.
  static constexpr std::size_t most_remembered = 65'536;

  // A key, with the column that gives its value, and those that give the keys inside it.
  struct Branch {
    u32 first = 0, size = 0;  // of its text
    std::size_t first_column = 0;
    std::optional<std::size_t> column = {};
    std::vector<Branch> branches = {};
    std::map<std::string, std::size_t> positions = {};  // of those
  };

  [[noreturn]] void refuse(std::size_t column, std::string cause) const {
    throw JobError("", std::move(cause), source_.locate(line_, static_cast<int>(column)));
  }

  Branch& branch_of(Branch& outer, const std::string& key, std::size_t column) {
    const auto [found, is_new] = outer.positions.try_emplace(key, outer.branches.size());
    if (is_new) outer.branches.push_back({keep(key), static_cast<u32>(key.size()), column});
    return outer.branches[found->second];
  }

  u32 keep(std::string_view text) {
    document_.text_ += text;
    return static_cast<u32>(document_.text_.size() - text.size());
  }

  NodeId add_text(u32 first, std::size_t size, std::size_t column) {
    const NodeId node = document_.add_node(Kind::text, 0, line_, static_cast<int>(column));
    document_.nodes_[node].first = first;
    document_.nodes_[node].size = static_cast<u32>(size);
    return node;
  }

  // None, if all its cells are empty.
  std::optional<NodeId> add_map(const Branch& outer) {
    const std::size_t start = entries_.size();
    for (const Branch& branch : outer.branches) {
      const bool has_cell = branch.column && !cells_[*branch.column].empty();
      const std::optional<NodeId> inner = branch.branches.empty() ? std::nullopt : add_map(branch);
      if (!has_cell && !inner) continue;
      if (has_cell && inner) {
        refuse(*branch.column, fmt::format("this row gives {} both whole and in parts; leave one of the two empty",
                                           in_quotes(document_.text_.substr(branch.first, branch.size))));
      }
      const NodeId value = inner ? *inner : add_cell(*branch.column);
      entries_.insert(entries_.end(), {add_text(branch.first, branch.size, document_.nodes_[value].column), value});
    }
    if (entries_.size() == start) return std::nullopt;
    const NodeId map = document_.add_node(Kind::map, 0, line_, static_cast<int>(outer.first_column));
    document_.set_children(map, std::span(entries_).subspan(start));
    entries_.resize(start);
    return map;
  }

  NodeId add_cell(std::size_t column) {
    const std::string& text = cells_[column];
    if (source_.has_stray_bytes(text)) refuse(column, "this text is not in UTF-8; save the file with that encoding");
    if (columns_[column].is_text || !holds_yaml(text)) return add_text(keep(text), text.size(), column);
    if (const auto known = parsed_.find(text); known != parsed_.end()) return copy_to_cell(known->second, column);
    const NodeId node = document_.parse_cell(text, line_, static_cast<int>(column));
    if (parsed_.size() == most_remembered) parsed_.clear();
    if (text.find('*') == std::string::npos) parsed_.emplace(text, node);  // a copy would write its aliases out
    return node;
  }

  NodeId copy_to_cell(NodeId original, std::size_t column) {
    const std::size_t start = entries_.size();
    for (std::size_t i = 0; i < document_.children(original).size(); ++i) {
      const NodeId child = copy_to_cell(document_.children(original)[i], column);
      entries_.push_back(child);
    }
    Node node = document_.nodes_[original];
    node.line = line_;
    node.column = static_cast<int>(column);
    document_.nodes_.push_back(node);
    const auto copy = static_cast<NodeId>(document_.nodes_.size() - 1);
    if (node.kind != Kind::text) document_.set_children(copy, std::span(entries_).subspan(start));
    entries_.resize(start);
    return copy;
  }

  Document& document_;
  const SourceText& source_;
  const std::vector<CsvColumn>& columns_;
  Branch root_;
  int line_ = 0;
  std::span<std::string> cells_;
  std::vector<NodeId> entries_;  // of the lists and maps that are being made
  std::unordered_map<std::string, NodeId> parsed_;
};

Document::NodeId Document::parse_csv(const std::filesystem::path& file, const CsvLayout& layout,
                                     std::vector<std::string>* ignored) {
  const SourceText& source = add_source(file);
  const CsvFile table(source, layout);
  if (ignored != nullptr) *ignored = table.ignored_names();
  TableBuilder builder(*this, source, table);
  std::vector<NodeId> rows;
  table.each_row([&](int line, std::span<std::string> cells) { rows.push_back(builder.add_row(line, cells)); });
  const NodeId list = add_node(Kind::list, 0, 0, 0);
  set_children(list, rows);
  return list;
}

}  // namespace lockstep
