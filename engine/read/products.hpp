// A job's own types of instrument. Each trade of one becomes a script, with the trade's values where the product's
// definition names its parameters.
#pragma once

#include <deque>

#include "engine/document/fields.hpp"

namespace lockstep {

class Products {
 public:
  explicit Products(Document& document) : document_(document) {}

  // A map of products, a file with one, or a list of those.
  void add(const Value& value);

  std::span<const std::string_view> names() const { return names_; }

  // If the instrument's type is a product, it reads the keys for that, and sets the terms.
  bool read_terms(const Value& instrument, Fields& fields, Trade& trade);

  // For a place in a trade that is one of its product's, such as instruments[3].events[0].do.
  std::optional<Location> locate(std::string_view place, std::optional<std::size_t> offset) const;

  bool is_within_limits() const { return written_out_ <= limits::program_bytes; }

 private:
  using NodeId = Document::NodeId;

  struct Parameter {
    enum class Kind { number, time, schedule, numbers, asset, like_default };

    std::string name, key;
    Kind kind;
    NodeId name_node, given;  // in the product: its kind, or its default
    bool is_read = false;     // by a statement
    bool is_named = false;    // anywhere else
  };

  struct Product {
    std::string name;
    NodeId node;
    std::vector<Entry> script = {};  // its other keys
    std::vector<Parameter> parameters = {};
    std::optional<std::pair<NodeId, NodeId>> parameter_nodes = {};  // their key and their map
    std::size_t bytes = 0;                                          // of one trade, roughly
  };

  using Arguments = std::map<std::string_view, NodeId>;  // by parameter

  void define(const Entry& entry);
  void note_uses(NodeId node, bool is_statements, Product& product) const;
  Arguments read_arguments(const Product& product, Fields& fields, const Place& place) const;
  NodeId substituted(NodeId node, const Arguments& arguments);

  Document& document_;
  std::deque<Product> products_;
  std::vector<std::string_view> names_;
  std::map<std::string, NodeId, std::less<>> scripts_;  // by the place of each trade
  std::size_t written_out_ = 0;
};

}  // namespace lockstep
