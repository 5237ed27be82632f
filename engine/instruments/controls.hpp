// Chooses a trade's control variate, among those whose mean is exact.
#pragma once

#include "engine/job/supplies.hpp"
#include "engine/job/term_sheet.hpp"
#include "engine/program/builder.hpp"

namespace lockstep {

// Adds the control's events. They fall on the trade's own steps, so its paths stay the same.
std::optional<ControlVariate> make_control(const TermSheet& sheet, Supplies& supplies, PayoffBuilder& payoff);

}  // namespace lockstep
