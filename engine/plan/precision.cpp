// Which of a batch's numbers are narrowed.
#include "engine/plan/precision.hpp"

namespace lockstep {

void narrow_to_single(Batch& batch) {
  batch.is_single = true;
  std::vector<bool> is_position;
  for (const auto& [shape, first] : batch.layout.assets) {
    for (u32 i = 0; i < shape.numbers(); ++i) is_position.push_back(shape.is_position(i));
  }
  is_position.resize(batch.step_size);
  for (std::size_t i = 0; i < batch.step_numbers.size(); ++i) {
    if (!is_position[i % batch.step_size]) batch.step_numbers[i] = narrow(batch.step_numbers[i]);
  }
  for (double& number : batch.header) number = narrow(number);
  for (AssetTables& tables : batch.tables) {
    std::vector<double> values(tables.size);
    std::transform(tables.data(), tables.data() + tables.size, values.begin(), narrow);
    tables.values = std::make_shared<const std::vector<double>>(std::move(values));
  }
  for (BridgeSplit& split : batch.bridge.splits) {
    split.left = narrow(split.left);
    split.right = narrow(split.right);
  }
}

}  // namespace lockstep
