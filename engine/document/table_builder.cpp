// Makes each row of a CSV file the map that YAML would give: its columns' keys nest, and its cells are the values.
#include <unordered_map>

#include "engine/base/book_threads.hpp"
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
    check_size(0);
    const NodeId row = *add_map(root_);
    if (waiting_bytes_ >= most_waiting_bytes) fill_waiting_cells();
    return row;
  }

  // YAML is slow to parse, so each distinct text is parsed once, and on any thread. One with an alias or a fault is
  // parsed in its place.
  void fill_waiting_cells() {
    std::vector<Parsed> parsed(texts_.size());
    for (const auto& [text, position] : texts_) parsed[position].text = &text;
    BookThreads(waiting_.size()).for_each_run(parsed.size(), [&](std::size_t first, std::size_t end) {
      const auto apart = std::make_shared<Document>();
      for (Parsed& own : std::span(parsed).subspan(first, end - first)) {
        if (own.text->find('*') != std::string::npos) continue;
        try {
          own.root = apart->parse_cell(source_, *own.text, 0, 0);
          own.document = apart;
        } catch (const JobError&) {
          break;
        }
      }
    });
    for (const auto [node, position] : std::exchange(waiting_, {})) {
      const Node place = document_.nodes_[node];
      const Parsed& own = parsed[position];
      line_ = place.line;
      document_.replace(node, own.document ? copy_to(place, *own.document, own.root)
                                           : document_.parse_cell(source_, *own.text, place.line, place.column));
      check_size(place.column);
    }
    texts_.clear();
    waiting_bytes_ = 0;
  }

 private:
  static constexpr std::size_t most_waiting_bytes = 4 * limits::mebibyte;

  // A cell that holds YAML.
  struct Waiting {
    NodeId node;
    std::size_t position;  // of its text
  };

  struct Parsed {
    const std::string* text = nullptr;
    std::shared_ptr<const Document> document;  // if it was parsed
    NodeId root = 0;
  };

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

  void check_size(std::size_t column) const {
    if (document_.nodes_.size() > limits::parsed_values)
      refuse(column, fmt::format("a job may have at most {} keys and values", limits::parsed_values));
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
    const NodeId node = document_.add_node(Kind::empty, 0, line_, static_cast<int>(column));
    waiting_bytes_ += text.size();
    waiting_.push_back({node, texts_.try_emplace(text, texts_.size()).first->second});
    return node;
  }

  NodeId copy_to(const Node& place, const Document& from, NodeId original) {
    const std::size_t start = entries_.size();
    for (const NodeId child : from.children(original)) {
      const NodeId copy = copy_to(place, from, child);
      entries_.push_back(copy);
    }
    const Kind kind = from.kind(original);
    const std::string_view text = from.text(original);
    const NodeId node = kind == Kind::text ? add_text(keep(text), text.size(), place.column)
                                           : document_.add_node(kind, 0, place.line, place.column);
    document_.nodes_[node].position = from.nodes_[original].position;
    if (kind != Kind::text) document_.set_children(node, std::span(entries_).subspan(start));
    entries_.resize(start);
    return node;
  }

  Document& document_;
  const SourceText& source_;
  const std::vector<CsvColumn>& columns_;
  Branch root_;
  int line_ = 0;
  std::span<std::string> cells_;
  std::vector<NodeId> entries_;  // of the lists and maps that are being made
  std::vector<Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::unordered_map<std::string, std::size_t> texts_;  // of those, numbered
};

Document::NodeId Document::parse_csv(const std::filesystem::path& file, const CsvLayout& layout,
                                     std::vector<std::string>* ignored) {
  const SourceText& source = add_source(file);
  const CsvFile table(source, layout);
  if (ignored != nullptr) *ignored = table.ignored_names();
  TableBuilder builder(*this, source, table);
  std::vector<NodeId> rows;
  table.each_row([&](int line, std::span<std::string> cells) { rows.push_back(builder.add_row(line, cells)); });
  builder.fill_waiting_cells();
  const NodeId list = add_node(Kind::list, 0, 0, 0);
  set_children(list, rows);
  return list;
}

}  // namespace lockstep
