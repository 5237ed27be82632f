// Reads the command line.
#pragma once

#include "cli/commands.hpp"

namespace lockstep::cli {

// Runs the command that it names, and returns the exit status.
int run_command(int argc, char** argv);

// The arguments of `price`, or else the exit status that goes with what it has written: help, or a refusal.
// `gpu` is -1 unless one is named.
std::variant<PriceArguments, int> parse_for_mpi(int argc, char** argv, std::ostream& out, std::ostream& errors);

}  // namespace lockstep::cli
