// The keys of netting sets, their parties and their collateral.
#include "engine/read/exposure.hpp"

#include "engine/book/netting_sets.hpp"
#include "engine/instruments/instruments.hpp"
#include "engine/read/risk.hpp"

namespace lockstep {

template <>
constexpr auto keywords<PaymentsOnDate> = std::array{"count", "gone"};

void read_keys(Fields& fields, Credit& credit) {
  fields.required("hazard", credit.hazard);
  fields.required("recovery", credit.recovery);
}

void read_keys(Fields& fields, Collateral& collateral) {
  const auto read_threshold = [](const Value& value, double& threshold) {
    value.is_keyword("none") ? void(threshold = infinity()) : read(value, threshold);
  };
  if (const Value* value = fields.find("threshold")) read_threshold(*value, collateral.threshold);
  if (const Value* value = fields.find("own_threshold")) read_threshold(*value, collateral.own_threshold.emplace());
  fields.optional("margin_period", collateral.margin_period);
}

void read_keys(Fields& fields, NettingSet& set) {
  fields.ignore_prefix("x_");
  fields.required("counterparty", set.counterparty);
  if (const Value* value = fields.find("collateral"); value != nullptr && !value->is_keyword("none"))
    read(*value, set.collateral);
}

void read_exposure(const Value& value, ExposureRequest& request) {
  Fields fields(value);
  if (const Value* times = fields.find_required("times")) read_times(*times, request.times);
  if (const Value* given = fields.find("quantiles"))
    given->kind() == Value::Kind::list ? read(*given, request.quantiles) : read(*given, request.quantiles.front());
  fields.optional("own", request.own);
  if (const Value* greeks = fields.find("greeks")) request.greeks = read_greeks(*greeks, cva_greeks, cva_greeks.size());
  fields.optional("simulation", request.simulation);
  fields.optional("payments_on_date", request.payments_on_date);
  if (const Value* sets = fields.find_required("netting_sets")) {
    for (const Entry& entry : sets->entries(Value::Keys::names))
      read(entry.value, request.netting_sets.emplace_back(NettingSet{entry.name}));
  }
  fields.finish();
}

}  // namespace lockstep
