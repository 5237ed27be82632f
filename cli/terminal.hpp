// Standard output, faults on standard error, the progress bar and Ctrl-C.
#pragma once

#include <chrono>
#include <csignal>
#include <span>

#include "lockstep/engine.hpp"

namespace lockstep::cli {

// Throws std::system_error.
void print(std::string_view text);

// Prints the faults of the rows, and returns whether there were any.
bool report_faults(const Results& results);
void report(std::span<const Fault> faults);

// While this lives, Ctrl-C cancels through control(); at other times it ends the process at once, with the same status.
class Interruptible {
 public:
  explicit Interruptible(std::string label = {});
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

  // Draws a progress bar too, on a terminal and once the run has lasted half a second.
  Control control();

 private:
  void draw(double share);

  std::string label_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool drawn_ = false;
};

void handle_signals();
void interrupt_on(int signal);  // as on Ctrl-C

struct Outcome {
  int status;
  std::string message = {};  // for standard error
};

// Within a catch block.
Outcome outcome_of_exception();

}  // namespace lockstep::cli
