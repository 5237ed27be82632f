// A map with a fixed set of keys, each of which is either read or refused.
#pragma once

#include "engine/document/value.hpp"

namespace lockstep {

class Fields {
 public:
  explicit Fields(const Value& value) : value_(value), entries_(value.entries(Value::Keys::keywords)) {}

  // Makes `key` a known one, and returns its value if it is there.
  const Value* find(std::string_view key);
  const Value* find_required(std::string_view key);

  template <class T>
  void optional(std::string_view key, T& target) {
    if (const Value* value = find(key)) read(*value, target);
  }

  template <class T>
  void required(std::string_view key, T& target) {
    if (const Value* value = find_required(key)) read(*value, target);
  }

  // Reads the alternative of a variant that the key `type` names. Without one, the other keys cannot be judged.
  // `others` are types that the caller has looked for already.
  template <class... Types>
  void typed(std::variant<Types...>& target, std::span<const std::string_view> others = {}) {
    const Value* type = find_required("type");
    std::vector<std::string_view> types = {Types::type...};
    types.insert(types.end(), others.begin(), others.end());
    const std::optional<std::size_t> which = type != nullptr ? read_keyword(*type, types) : std::nullopt;
    std::size_t index = 0;
    ((index++ == which ? read_keys(*this, target.template emplace<Types>()) : void()), ...);
    if (!which) keep_only_misspelt("type");
  }

  void ignore_prefix(std::string_view prefix);

  // Refuses every key that has not been asked for.
  void finish(std::initializer_list<std::string_view> also_known = {});

 private:
  void keep_only_misspelt(std::string_view key);

  Value value_;
  std::vector<Entry> entries_;
  std::vector<std::string_view> known_;
};

// Any struct that lists its keys with read_keys(Fields&, T&).
template <class T>
requires requires(Fields& fields, T& target) { read_keys(fields, target); }
void read(const Value& value, T& target) {
  Fields fields(value);
  read_keys(fields, target);
  fields.finish();
}

}  // namespace lockstep
