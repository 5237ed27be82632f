// Many shifted books, valued a wave at a time so that their memory is bounded.
#pragma once

#include "engine/run/runner.hpp"

namespace lockstep {

// The books count from 0, through all waves.
struct Waves {
  std::vector<std::size_t> ends;                                 // of each wave, among the books
  std::function<std::unique_ptr<Book>(std::size_t)> book;        // any thread may call it
  std::function<Valuation(std::size_t, const Book&)> valuation;  // to be run
  std::function<void(std::size_t, const Valuation&)> take;       // once it has, in order
};

// For `count` books of so many trades each.
std::vector<std::size_t> even_waves(std::size_t count, std::size_t trades);

// While a GPU runs one wave, the threads plan the next and book the one after that. So `take` may use the runner only
// if there is one wave. Throws AgreedOutOfMemory.
void run_waves(const Waves& waves, Runner& runner);

}  // namespace lockstep
