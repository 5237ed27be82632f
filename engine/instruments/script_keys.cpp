// Reads a script's keys.
#include "engine/document/spelling.hpp"
#include "engine/instruments/instruments.hpp"

namespace lockstep {

void read_times(const Value& value, Schedule& times) {
  value.kind() == Value::Kind::text ? read(value, times.emplace<std::vector<Time>>(1)[0]) : read(value, times);
}

void read(const Value& value, Script::Parameter& parameter) {
  const bool is_text = value.kind() == Value::Kind::text;
  if (is_text && !parse_number(value.text()).fault.empty() && parse_time(value.text()).fault.empty())
    return read(value, parameter.emplace<Time>());
  if (!value.is_keyword("true") && !value.is_keyword("false")) return read(value, parameter.emplace<double>());
  parameter = value.is_keyword("true") ? 1.0 : 0.0;
}

void read_keys(Fields& fields, Script::Event& event) {
  if (const Value* at = fields.find_required("at")) read_times(*at, event.at);
  const Value* text = fields.find_required("do");
  if (text != nullptr && text->expect(Value::Kind::text, "statements")) {
    event.statements = text->text().substr(0, limits::script_bytes + 1);
  }
  if (const Value* payment = fields.find("payment")) read_times(*payment, event.payment.emplace());
  fields.optional("payment_lag", event.payment_lag);
  fields.optional("with", event.with);
}

void read_keys(Fields& fields, Script& terms) {
  fields.optional("state", terms.state);
  if (const Value* events = fields.find_required("events")) {
    const bool too_many = events->kind() == Value::Kind::list && events->size() > limits::script_events;
    too_many ? terms.events.resize(limits::script_events + 1) : read(*events, terms.events);
  }
  fields.optional("expiry", terms.expiry);
  fields.optional("payment", terms.payment);
  fields.optional("start", terms.start);
  if (const Value* parameters = fields.find("parameters")) {
    for (const Entry& entry : parameters->entries(Value::Keys::names)) read(entry.value, terms.parameters[entry.name]);
  }
}

}  // namespace lockstep
