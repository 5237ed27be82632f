// Two threads may make the same thing at once, and the first to finish keeps it.
#include "engine/greeks/market_inputs.hpp"

namespace lockstep {

template <class Key, class Value, class Make>
const Value& MarketInputs::once(std::map<Key, Value>& known, const Key& key, const Make& make) {
  if (const std::lock_guard lock(mutex_); known.contains(key)) return known.at(key);
  Value made = make();
  const std::lock_guard lock(mutex_);
  return known.try_emplace(key, std::move(made)).first->second;
}

std::vector<Input> MarketInputs::with_memory(std::vector<Input> inputs) {
  for (Input& input : inputs) input.perturbation.kept = std::make_shared<ShiftedAssets>(bytes_left_);
  return inputs;
}

const std::vector<Input>& MarketInputs::rates(u32 currency) {
  return once(rates_, currency, [&] { return with_memory(rate_inputs(market_, currency)); });
}

const std::vector<Input>& MarketInputs::of_asset(u32 asset) {
  return once(assets_, asset, [&] { return with_memory(asset_inputs(market_, asset)); });
}

const Input& MarketInputs::correlation(u32 first, u32 second) {
  return once(correlations_, market_.correlations.place_of(first, second),
              [&] { return correlation_input(market_, first, second); });
}

const Input& MarketInputs::first_order(Greek greek, u32 which) {
  return once(first_orders_, {greek, which}, [&] { return first_order_input(greek, market_, which); });
}

const TableSlopes* MarketInputs::table_slopes(u32 asset, const InParallel& in_parallel) {
  return once(slopes_, asset, [&] { return market_.assets[asset].diffusion->table_slopes(in_parallel); }).get();
}

}  // namespace lockstep
