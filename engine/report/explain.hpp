// Replays one path of one trade.
#pragma once

#include "engine/cpu/stages.hpp"
#include "engine/job/book.hpp"
#include "lockstep/explanation.hpp"

namespace lockstep {

Explanation explain_path(const Book& book, const std::optional<std::string>& id, u64 path, const Stages& stages);

}  // namespace lockstep
