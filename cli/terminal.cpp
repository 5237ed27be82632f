// Writes to the terminal, and handles its interrupt.
#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "cli/commands.hpp"

namespace lockstep::cli {
namespace {

// A signal handler can reach only globals.
std::atomic<bool> cancellable = false;
std::atomic<bool> cancelled = false;

void on_interrupt(int /*signal*/) {
  if (!cancellable || cancelled.exchange(true)) ::_exit(interrupted);
}

}  // namespace

void handle_interrupts() { std::signal(SIGINT, on_interrupt); }

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void report(std::span<const Fault> faults) {
  for (const Fault& fault : faults) fmt::print(stderr, "{}\n", to_string(fault));
}

bool report_faults(const Results& results) {
  bool any = false;
  for (const Row& row : results.rows) {
    report(row.faults);
    any = any || row.status == Status::error;
  }
  return any;
}

Interruptible::Interruptible(std::string label) : label_(std::move(label)) { cancellable = true; }

Interruptible::~Interruptible() {
  cancellable = false;
  if (drawn_) std::fputs("\r\033[K", stderr);
}

Control Interruptible::control() {
  if (::isatty(STDERR_FILENO) == 0) return {.cancel = &cancelled};
  return {.progress = [this](double share) { draw(share); }, .cancel = &cancelled};
}

void Interruptible::draw(double share) {
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (seconds < 0.5 || share <= 0) return;
  drawn_ = true;
  constexpr int width = 30;
  fmt::print(stderr, "\r\033[K{}[{:<{}}] {:3.0f}%  {:.0f} s left", label_,
             std::string(static_cast<std::size_t>(share * width), '#'), width, 100 * share, seconds / share - seconds);
}

}  // namespace lockstep::cli
