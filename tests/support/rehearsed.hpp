// Shows the batches that a job's prices and Greeks would run.
#pragma once

#include "engine/analyses/rows.hpp"
#include "engine/greeks/greeks.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {

inline void rehearse(const Job& job, const std::function<void(const Batch&)>& see) {
  const Book& book = job.book();
  Processors processors({.device = Device::cpu, .threads = 1});
  const Control control;
  Runner runner(book, processors, control);
  runner.only_rehearse([&](std::span<const Work> work) {
    for (const Work& item : work) see(*item.batch);
  });
  Valuation priced(book, {}, false);
  runner.run({&priced, 1});
  for (std::size_t i = 0; i < book.trades.size(); ++i) {
    Row row = make_row(book.trades[i], book.market, priced.values[i]);
    add_greeks_to_rows(priced, {&i, 1}, std::array{&row}, runner);
  }
}

}  // namespace lockstep::test
