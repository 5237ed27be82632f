// Reads the Greeks and the scenarios of a job.
#pragma once

#include "engine/document/fields.hpp"

namespace lockstep {

void read_risk(Document& document, Fields& fields, JobSpec& spec);

// One word or a list. The word `all` stands for the first so many of those that are `known`.
std::vector<Greek> read_greeks(const Value& value, std::span<const Greek> known, std::size_t all);

void read_keys(Fields& fields, Simulation& simulation);

}  // namespace lockstep
