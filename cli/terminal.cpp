// Writes to the terminal, and handles its interrupt.
#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <ctime>

#include "cli/commands.hpp"
#include "engine/base/wording.hpp"

namespace lockstep::cli {
namespace {

// A signal handler can reach only globals.
std::atomic<bool> cancellable = false;
std::atomic<bool> cancelled = false;
std::atomic<std::time_t> cancelled_at = 0;
std::atomic<int> interrupted = 128 + SIGINT;  // the exit status

void on_interrupt(int signal) {
  // Some programs send one interrupt twice, so only a later one cuts the cleaning up short.
  const std::time_t now = std::time(nullptr);
  if (!cancelled) {
    cancelled_at = now;
    interrupted = 128 + signal;
    cancelled = true;
  }
  if (!cancellable || now > cancelled_at + 1) ::_exit(interrupted);
}

[[noreturn]] void fail_to_print() {
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

void put(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), text.size(), 1, stdout) != 1) fail_to_print();
}

}  // namespace

void handle_signals() {
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);  // from a scheduler, a container's runtime or mpirun
  if (std::signal(SIGHUP, on_interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // as under nohup
  std::signal(SIGXFSZ, SIG_IGN);  // so that a file-size limit is an error to clean up after
}

void exit_on_exception() {
  const Outcome outcome = outcome_of_exception();
  std::fputs(outcome.message.c_str(), stderr);
  std::fflush(stdout);
  ::_exit(outcome.status);
}

Outcome outcome_of_exception() {
  try {
    throw;
  } catch (const JobError& error) {
    return {refused, fmt::format("{}\n", error.what())};
  } catch (const Cancelled&) {
    return {interrupted, "lockstep: interrupted\n"};
  } catch (const std::bad_alloc&) {
    return {failure, "lockstep: out of memory\n"};
  } catch (const std::exception& error) {
    return {failure, fmt::format("lockstep: {}\n", printable(error.what(), "\n"))};
  }
}

void print(const TextWriter& write) {
  write(put);
  if (std::fflush(stdout) != 0) fail_to_print();
}

void print(std::string_view text) { print(writer_of(text)); }

void report(std::span<const Fault> faults) {
  for (const Fault& fault : faults) fmt::print(stderr, "{}\n", to_string(fault));
}

bool report_faults(const Results& results) {
  bool any = false;
  const Row* base = nullptr;
  for (const Row& row : results.rows) {
    // A trade's scenarios repeat the faults of its base row.
    if (base == nullptr || base->id != row.id) base = &row;
    if (base == &row || base->faults.empty()) report(row.faults);
    any = any || row.status == Status::error;
  }
  if (!any && results.var) {
    report(results.var->faults);  // of rows that the results leave out
    any = !results.var->faults.empty();
  }
  for (const Exposure& set : results.netting_sets) {
    report(set.faults);
    any = any || set.status == Status::error;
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
