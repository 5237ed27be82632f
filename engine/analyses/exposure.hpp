// A job's `exposure`: each netting set's profile, its CVA and its DVA.
#pragma once

#include "engine/analyses/base_run.hpp"
#include "engine/run/runner.hpp"

namespace lockstep {

void expect_exposures(const Book& book, Progress& progress);

std::vector<Exposure> find_exposures(const BaseRun& base, Runner& runner);

}  // namespace lockstep
