// A trade's script is built in the document, from its own nodes and its product's, so that every fault has a line.
#include "engine/read/products.hpp"

#include "engine/document/locate.hpp"
#include "engine/document/spelling.hpp"
#include "engine/instruments/instruments.hpp"
#include "engine/read/files.hpp"
#include "engine/script/mentions.hpp"

namespace lockstep {
namespace {

constexpr std::array<std::string_view, 5> parameter_kinds = {"number", "time", "schedule", "numbers", "asset"};
constexpr std::array<std::string_view, 11> trade_keys = {
    "type",  "id",       "underlying", "quantity",       "simulation", "initial",
    "solve", "currency", "conversion", "funding_spread", "tags"};
constexpr std::array<std::string_view, 3> time_keys = {"start", "expiry",
                                                       "payment"};  // that a trade may give its script

constexpr std::size_t node_bytes = 32;  // that a value of a script takes, roughly

template <class Words>
bool has_word(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

template <class... Types>
bool is_built_in(std::string_view name, std::type_identity<std::variant<Types...>> /*terms*/) {
  return ((name == Types::type) || ...);
}

template <class T>
void check_as(const Value& value) {
  T unused = {};
  read(value, unused);
}

}  // namespace

void Products::add(const Value& value) {
  if (value.kind() == Value::Kind::list) {
    for (std::size_t i = 0; i < value.size() && !value.place().faults().full(); ++i) {
      if (value[i].kind() == Value::Kind::list)
        return value[i].fail("expected a map of products or a file, not a list");
      add(value[i]);
    }
    return;
  }
  include_file(document_, value);
  for (const Entry& entry : value.entries(Value::Keys::keywords)) {
    if (!entry.name.starts_with("x_")) define(entry);
  }
}

void Products::define(const Entry& entry) {
  if (is_built_in(entry.name, std::type_identity<Terms>()))
    return entry.key.fail("is a built-in type; choose another name");
  if (has_word(names_, entry.name)) return entry.key.fail("this product is defined twice");
  if (products_.size() == limits::products)
    return entry.key.fail(fmt::format("a job may have at most {} products", limits::products));
  Product& product = products_.emplace_back(Product{entry.name, entry.value.node()});
  names_.emplace_back(product.name);

  Fields fields(entry.value);
  fields.find_required("events");
  fields.finish({"parameters", "state", "start", "expiry", "payment"});
  std::vector<Entry> parameters;
  for (const Entry& key : entry.value.entries(Value::Keys::keywords)) {
    if (key.name != "parameters") product.script.push_back(key);
    if (key.name != "parameters") continue;
    product.parameter_nodes = {key.key.node(), key.value.node()};
    parameters = key.value.entries(Value::Keys::names);
    if (parameters.size() > limits::script_variables)
      return key.value.fail(fmt::format("a product may have at most {} parameters", limits::script_variables));
  }
  for (const auto& [name, key, value] : parameters) {
    const auto* kind =
        std::ranges::find_if(parameter_kinds, [&, &given = value](auto word) { return given.is_keyword(word); });
    const Parameter parameter = {name, as_keyword(name), static_cast<Parameter::Kind>(kind - parameter_kinds.begin()),
                                 key.node(), value.node()};
    if (has_word(trade_keys, parameter.key)) key.fail("is a key of every instrument; choose another name");
    if (std::ranges::count(product.parameters, parameter.key, &Parameter::key) != 0)
      key.fail("a trade's keys ignore letter case, so this is the same as an earlier one");
    if (parameter.kind == Parameter::Kind::like_default && value.kind() <= Value::Kind::text) {
      Faults faults;
      check_as<Script::Parameter>(value.at(Place(faults, "")));
      if (!faults.empty()) value.fail("expected number, time, schedule, numbers, asset or a default value");
    }
    product.parameters.push_back(parameter);
  }
  for (const Entry& key : product.script) note_uses(key.value.node(), false, product);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    Parameter& parameter = product.parameters[i];
    parameter.is_named = parameter.is_named || has_word(time_keys, parameter.key);
    if (!parameter.is_read && !parameter.is_named && fields.find("events") != nullptr)
      parameters[i].key.fail("is never used");
  }
}

void Products::note_uses(NodeId node, bool is_statements, Product& product) const {
  product.bytes += node_bytes;
  const std::span<const NodeId> children = document_.children(node);
  if (document_.kind(node) == Value::Kind::text) {
    const std::string_view text = document_.text(node).substr(0, limits::script_bytes);
    product.bytes += text.size();
    const Mentions mentions = is_statements ? mentions_in(tokenise(text)) : Mentions();
    for (Parameter& parameter : product.parameters) {
      parameter.is_read = parameter.is_read || mentions.words.contains(parameter.name);
      parameter.is_named = parameter.is_named || (!is_statements && trimmed(text) == parameter.name);
    }
  } else if (document_.kind(node) == Value::Kind::list) {
    for (const NodeId child : children) note_uses(child, false, product);
  } else if (document_.kind(node) == Value::Kind::map) {
    for (std::size_t i = 0; i < children.size(); i += 2) {
      const bool is_text = document_.kind(children[i]) == Value::Kind::text;
      note_uses(children[i + 1], is_text && as_keyword(document_.text(children[i])) == "do", product);
    }
  }
}

Products::Arguments Products::read_arguments(const Product& product, Fields& fields, const Place& place) const {
  using Kind = Parameter::Kind;
  Arguments arguments;
  for (const Parameter& parameter : product.parameters) {
    const bool has_default = parameter.kind == Kind::like_default;
    const Value* given = has_default ? fields.find(parameter.key) : fields.find_required(parameter.key);
    if (given == nullptr && !has_default) continue;
    const Value value = given != nullptr ? *given : Value(document_, parameter.given, place[parameter.key]);
    arguments[parameter.name] = value.node();
    const bool is_one = value.kind() <= Value::Kind::text;
    const bool wants_number = has_default && document_.kind(parameter.given) == Value::Kind::text &&
                              !parameter.is_named && parse_number(document_.text(parameter.given)).fault.empty();
    if (parameter.kind == Kind::number || wants_number) check_as<double>(value);
    if (parameter.kind == Kind::time || (parameter.kind == Kind::schedule && is_one)) check_as<Time>(value);
    if (parameter.kind == Kind::schedule && !is_one) check_as<Schedule>(value);
    if (parameter.kind == Kind::numbers) check_as<PerObservation>(value);
  }
  return arguments;
}

// Only what has a parameter somewhere inside it is copied.
Document::NodeId Products::substituted(NodeId node, const Arguments& arguments) {
  const Value::Kind kind = document_.kind(node);
  if (kind == Value::Kind::text) {
    const auto found = arguments.find(trimmed(document_.text(node)));
    return found != arguments.end() ? found->second : node;
  }
  if (kind == Value::Kind::empty) return node;
  std::vector<NodeId> children(document_.children(node).begin(), document_.children(node).end());
  const std::size_t stride = kind == Value::Kind::map ? 2 : 1;
  for (std::size_t i = stride - 1; i < children.size(); i += stride) children[i] = substituted(children[i], arguments);
  return std::ranges::equal(children, document_.children(node)) ? node : document_.copy_with(node, children);
}

bool Products::read_terms(const Value& instrument, Fields& fields, Trade& trade) {
  const Value* type = fields.find("type");
  if (products_.empty() || type == nullptr || type->kind() != Value::Kind::text) return false;
  const auto product = std::ranges::find(products_, as_keyword(type->text()), &Product::name);
  if (product == products_.end()) return false;
  const Place& place = instrument.place();
  Script& script = trade.terms.emplace<Script>();
  const Arguments arguments = read_arguments(*product, fields, place);

  std::vector<NodeId> keys;
  std::vector<NodeId> read_by_statements;
  for (const Entry& entry : product->script)
    keys.insert(keys.end(), {entry.key.node(), substituted(entry.value.node(), arguments)});
  const auto is_open = [&](std::string_view key) {
    return std::ranges::count(product->script, key, &Entry::name) == 0;
  };
  for (const Parameter& parameter : product->parameters) {
    const auto given = arguments.find(parameter.name);
    if (given == arguments.end()) continue;
    if (has_word(time_keys, parameter.key) && is_open(parameter.key))
      keys.insert(keys.end(), {parameter.name_node, given->second});
    if (parameter.kind == Parameter::Kind::asset) {
      read(Value(document_, given->second, place[parameter.key]),
           script.parameters[parameter.name].emplace<std::string>());
      continue;
    }
    // A list that is handed to `with` may be known there by the same name.
    const bool is_one = parameter.kind != Parameter::Kind::numbers && parameter.kind != Parameter::Kind::schedule &&
                        document_.kind(parameter.given) <= Value::Kind::text;
    if (parameter.is_read && is_one)
      read_by_statements.insert(read_by_statements.end(), {parameter.name_node, given->second});
    if (parameter.is_named && trade.solve && as_keyword(trade.solve->key) == parameter.key)
      place["solve"]["for"].fail("can be a parameter only if nothing but the product's statements uses it");
  }
  for (const Entry& entry : instrument.entries(Value::Keys::keywords)) {
    const bool is_parameter = std::ranges::count(product->parameters, entry.name, &Parameter::key) != 0;
    if (!has_word(time_keys, entry.name) || is_parameter) continue;
    fields.find(*std::ranges::find(time_keys, entry.name));
    if (!is_open(entry.name)) entry.key.fail("is set by the product");
    keys.insert(keys.end(), {entry.key.node(), entry.value.node()});
  }
  if (const auto& nodes = product->parameter_nodes; nodes && !read_by_statements.empty())
    keys.insert(keys.end(), {nodes->first, document_.copy_with(nodes->second, read_by_statements)});

  written_out_ += product->bytes;
  if (!place.faults().empty()) return true;
  const NodeId node = scripts_[place.path()] = document_.copy_with(product->node, keys);
  read(Value(document_, node, place), script);
  return true;
}

std::optional<Location> Products::locate(std::string_view place, std::optional<std::size_t> offset) const {
  const std::size_t end = place.find("].");
  const auto script = end != std::string_view::npos ? scripts_.find(place.substr(0, end + 1)) : scripts_.end();
  if (script == scripts_.end()) return std::nullopt;
  place.remove_prefix(end + 2);
  if (!is_within(place, "events") && !is_within(place, "state") && !is_within(place, "parameters")) return std::nullopt;
  Faults reported_already(0);
  return Locator(Value(document_, script->second, Place(reported_already, "")))(place, offset);
}

}  // namespace lockstep
