// What the ranks of a cluster do together, all built on its reduction of integers.
#pragma once

#include <string_view>

#include "engine/plan/work.hpp"
#include "lockstep/cluster.hpp"

namespace lockstep {

// Whether every rank gave the same bytes.
bool is_common(Cluster& cluster, std::string_view bytes);

// From rank 0. The others must give none.
void broadcast(Cluster& cluster, std::string& bytes);

// Each rank's, in order.
std::vector<Pace> gather(Cluster& cluster, Pace own);

// Leaves every rank with the totals.
void add_across(Cluster& cluster, PrivateWork& work);

}  // namespace lockstep
