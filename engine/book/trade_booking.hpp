// Books a job's trades for the first time, side by side if they are many.
#pragma once

#include "engine/book/book.hpp"

namespace lockstep {

struct BookingOrder {
  std::span<const std::size_t> positions;  // of the book's trades, which have their ids
  bool market_is_sound;
  // Gives a trade its faults, in order and on the calling thread.
  std::function<void(BookedTrade&, const Faults&)> take_faults;
};

// Reports at `instruments` if the job grows past its limits, and then stops.
void book_trades(Book& book, const BookingOrder& order, const Place& instruments);

}  // namespace lockstep
