// How the ranks of a cluster share their speeds and their sums, through its reduction of integers.
#pragma once

#include "engine/plan/panel_task.hpp"
#include "engine/plan/work.hpp"
#include "lockstep/cluster.hpp"

namespace lockstep {

// Each rank's, in order.
std::vector<Pace> gather(Cluster& cluster, Pace own);

// Leaves every rank with the totals.
void add_across(Cluster& cluster, PrivateWork& work);
void add_across(Cluster& cluster, PanelSums& sums);

}  // namespace lockstep
