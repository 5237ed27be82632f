// A line of three waves.
#include "engine/run/waves.hpp"

#include <deque>

namespace lockstep {
namespace {

// The books that run together, and the chores that book them.
struct BookedWave {
  BookedWave(const Waves& waves, std::size_t wave, Runner& runner)
      : first(wave == 0 ? 0 : waves.ends[wave - 1]),
        books(waves.ends[wave] - first),
        booking(
            books.size(), [this, &waves](std::size_t i, Progress&) { books[i] = waves.book(first + i); },
            runner.threads(), runner.progress(), Priority::background) {}

  void plan(const Waves& waves, bool is_ahead, Runner& runner) {
    runner.finish_within_memory(booking);
    valuations.reserve(books.size());
    for (std::size_t i = 0; i < books.size(); ++i) valuations.push_back(waves.valuation(first + i, *books[i]));
    schedule = runner.schedule(valuations, is_ahead);
  }

  std::size_t first;
  std::vector<std::unique_ptr<Book>> books;
  Chores booking;
  std::vector<Valuation> valuations;
  std::unique_ptr<Runner::Schedule> schedule;
};

}  // namespace

std::vector<std::size_t> even_waves(std::size_t count, std::size_t trades) {
  const std::size_t books = std::clamp<std::size_t>(wave_trades / std::max<std::size_t>(trades, 1), 1, wave_books);
  std::vector<std::size_t> ends;
  for (std::size_t end = 0; end < count;) ends.push_back(end = std::min(end + books, count));
  return ends;
}

void run_waves(const Waves& waves, Runner& runner) {
  std::deque<BookedWave> line;
  for (std::size_t next = 0; next < waves.ends.size() || !line.empty();) {
    while (line.size() < 3 && next < waves.ends.size()) line.emplace_back(waves, next++, runner);
    if (!line[0].schedule) line[0].plan(waves, false, runner);
    if (line.size() > 1 && runner.has_started(line[1].booking)) line[1].plan(waves, true, runner);
    std::vector<Chores*> bookings;
    bookings.reserve(line.size());
    for (BookedWave& later : line) bookings.push_back(later.schedule ? nullptr : &later.booking);
    runner.run(std::move(line[0].schedule), bookings, line.size() > 1 ? line[1].schedule.get() : nullptr);
    for (std::size_t i = 0; i < line[0].valuations.size(); ++i) waves.take(line[0].first + i, line[0].valuations[i]);
    // Freeing them on one thread would take a fifth of a small trade's Greeks.
    std::vector<std::unique_ptr<Book>> books = std::move(line[0].books);
    line.pop_front();
    runner.threads().for_each(
        books.size(), [&](std::size_t i) { books[i].reset(); }, runner.progress(), Priority::urgent);
  }
}

}  // namespace lockstep
