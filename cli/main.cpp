// The command lockstep.
#include <cstdio>

#include "cli/arguments.hpp"
#include "cli/terminal.hpp"

int main(int argc, char** argv) {
  using namespace lockstep::cli;
  handle_signals();
  try {
    return run_command(argc, argv);
  } catch (...) {
    const Outcome outcome = outcome_of_exception();
    std::fputs(outcome.message.c_str(), stderr);
    return outcome.status;
  }
}
