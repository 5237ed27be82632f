// Standard output, faults on standard error, the progress bar and Ctrl-C.
#pragma once

#include <chrono>
#include <span>

#include "lockstep/engine.hpp"
#include "lockstep/write.hpp"

namespace lockstep::cli {

// Throws std::system_error.
void print(std::string_view text);
void print(const TextWriter& write);

// Prints the faults of the rows, and returns whether there were any.
bool report_faults(const Results& results);
void report(std::span<const Fault> faults);

// While this lives, Ctrl-C, SIGTERM and SIGHUP cancel through control(). At other times they end the process at once.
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

struct Outcome {
  int status;
  std::string message = {};  // for standard error
};

// Within a catch block.
Outcome outcome_of_exception();
[[noreturn]] void exit_on_exception();  // with its message and status, and no destructor run

}  // namespace lockstep::cli
