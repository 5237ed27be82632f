// Stores each distinct series and code of a job once.
#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "engine/base/sha256.hpp"
#include "engine/program/payoff.hpp"

namespace lockstep {

template <class T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// The bytes of several values in a row, as the key of a map.
class Key {
 public:
  template <class... T>
  void add(const T&... values) {
    (bytes_.append(bytes_of(std::span(&values, 1))), ...);
  }

  template <class T>
  void add_all(const std::vector<T>& values) {
    add(values.size());
    bytes_.append(bytes_of(std::span(values)));
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

class Pool {
 public:
  // While it is still empty. Any thread may use it anyway, but they would queue for one lock.
  void share_among_threads() { shards_ = std::vector<Shard>(shared_shards); }

  Series keep(std::vector<double> values) {
    const std::span<const double> all = values;
    const std::size_t ends = std::min<std::size_t>(all.size(), 2);
    Shard& shard =
        shards_.size() == 1 ? shards_.front() : shard_of(Bits()(all.first(ends)) + 3 * Bits()(all.last(ends)));
    const std::lock_guard lock(shard.mutex);
    const auto [kept, is_new] = shard.series.insert(std::move(values));
    if (is_new) bytes_ += kept->capacity() * sizeof(double);
    return &*kept;
  }

  const Code* keep(Code&& code) {
    Key key;
    key.add_all(code.instructions);
    key.add_all(code.payments);
    key.add_all(code.outputs);
    key.add(code.value, code.fault, code.control, code.plain_value);
    Shard& shard = shard_of(code.instructions.size());
    const std::lock_guard lock(shard.mutex);
    const auto [kept, is_new] = shard.codes.try_emplace(key.bytes(), std::move(code));
    if (is_new) {
      bytes_ += 2 * key.bytes().size();
      kept->second.digest = sha256(key.bytes());
    }
    return &kept->second;
  }

  std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::size_t shared_shards = 64;

  // By bits, so that 0 and -0 stay apart.
  struct Bits {
    using Values = std::span<const double>;
    std::size_t operator()(Values values) const { return std::hash<std::string_view>()(bytes_of(values)); }
    bool operator()(Values a, Values b) const { return bytes_of(a) == bytes_of(b); }
  };

  struct Shard {
    std::mutex mutex;
    std::unordered_set<std::vector<double>, Bits, Bits> series;
    std::unordered_map<std::string, Code> codes;
  };

  Shard& shard_of(std::size_t hash) { return shards_[hash % shards_.size()]; }

  std::vector<Shard> shards_ = std::vector<Shard>(1);
  std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace lockstep
