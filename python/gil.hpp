// Runs the engine without Python's global lock, and takes it back now and then to report progress and notice Ctrl-C.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <exception>

#include "lockstep/engine.hpp"

namespace lockstep::python {

// Releases the lock for a scope.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { acquire(); }

  // Holds the lock for one call, and returns what that threw.
  template <class Action>
  std::exception_ptr with_gil(const Action& action) {
    acquire();
    std::exception_ptr thrown;
    try {
      action();
    } catch (const std::exception&) {
      thrown = std::current_exception();
    } catch (...) {
      wait_for_exit();
    }
    state_ = PyEval_SaveThread();
    return thrown;
  }

 private:
  void acquire() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      wait_for_exit();
    }
  }

  // An interpreter that is shutting down ends a daemon thread by unwinding its stack, which through C++ would abort
  // the process.
  [[noreturn]] static void wait_for_exit() {
    while (true) ::pause();
  }

  PyThreadState* state_ = PyEval_SaveThread();
};

template <class Action>
auto without_gil(const Action& action) {
  const WithoutGil released;
  return action();
}

// Returns action(control). An exception from a signal's handler or from `progress` cancels it, and is raised instead.
template <class Action>
auto interruptibly(nanobind::handle progress, const Action& action) {
  std::exception_ptr raised;
  try {
    WithoutGil released;
    std::atomic<bool> cancel = false;
    const auto poll = [&](double done) {
      if (raised) return;
      raised = released.with_gil([&] {
        if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
        if (!progress.is_none()) progress(done);
      });
      cancel = raised != nullptr;
    };
    auto result = action(Control{.progress = poll, .cancel = &cancel});
    if (!raised) return result;
  } catch (const Cancelled&) {
    if (!raised) throw;
  }
  std::rethrow_exception(raised);
}

}  // namespace lockstep::python
