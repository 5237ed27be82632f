// The command lockstep.
#include "cli/arguments.hpp"
#include "cli/terminal.hpp"

int main(int argc, char** argv) {
  using namespace lockstep::cli;
  handle_signals();
  try {
    return run_command(argc, argv);
  } catch (...) {
    exit_on_exception();
  }
}
