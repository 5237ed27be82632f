// Reads the market, its assets and their models.
#include "engine/read/market.hpp"

namespace lockstep {

void read_keys(Fields& fields, BlackScholes& model) { fields.required("vol", model.vol); }

void read_keys(Fields& fields, Model& model) { fields.typed(model); }

void read_keys(Fields& fields, Asset& asset) {
  fields.required("spot", asset.spot);
  fields.optional("dividend_yield", asset.dividend_yield);
  fields.required("model", asset.model);
  fields.optional("fixings", asset.fixings);
  fields.unsupported("dividends");
  fields.unsupported("quanto");
}

void read_keys(Fields& fields, Market& market) {
  fields.required("rate", market.rate);
  fields.required("assets", market.assets);
  fields.optional("holidays", market.holidays);
  fields.unsupported("correlation");
  fields.unsupported("repair_correlation", "false");
}

}  // namespace lockstep
