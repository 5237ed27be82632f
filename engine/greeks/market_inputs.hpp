// A market's inputs, with all that their derivatives need of it. Each asset's are made once, for every trade on it.
#pragma once

#include "engine/greeks/inputs.hpp"

namespace lockstep {

// Any thread may use it. What it returns lasts as long as it does.
class MarketInputs {
 public:
  explicit MarketInputs(const MarketData& market) : market_(market) {}

  const std::vector<Input>& rates(u32 currency);
  const std::vector<Input>& of_asset(u32 asset);
  const Input& correlation(u32 first, u32 second);
  const Input& first_order(Greek greek, u32 which);  // see first_order_input
  const TableSlopes* table_slopes(u32 asset, const InParallel& in_parallel);

 private:
  template <class Key, class Value, class Make>
  const Value& once(std::map<Key, Value>& known, const Key& key, const Make& make);
  std::vector<Input> with_memory(std::vector<Input> inputs);

  const MarketData& market_;
  std::atomic<std::int64_t> bytes_left_ = limits::perturbed_bytes;
  std::mutex mutex_;
  std::map<u32, std::vector<Input>> rates_, assets_;
  std::map<std::string, Input> correlations_;  // by place
  std::map<std::pair<Greek, u32>, Input> first_orders_;
  std::map<u32, std::unique_ptr<TableSlopes>> slopes_;
};

}  // namespace lockstep
