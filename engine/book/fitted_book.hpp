// Fits a job's assets to their quotes, and books its trades on the result.
#pragma once

#include "engine/base/thread_pool.hpp"
#include "engine/book/book.hpp"

namespace lockstep {

// Whether pricing it may take a fit: an asset awaits one, a scenario may leave arbitrage in a surface, or there is a
// later market.
bool needs_calibrator(const Book& book);

// The same market with these assets fitted, side by side. The calibrator must outlive it.
MarketData fit_market(const MarketData& market, std::span<const u32> assets, const Calibrator& calibrator,
                      ThreadPool& threads, Progress& progress);

// Only the assets that its trades use are fitted. The book and the calibrator must outlive the result.
std::shared_ptr<const Book> fit_book(const Book& book, const Calibrator& calibrator, ThreadPool& threads,
                                     Progress& progress);

}  // namespace lockstep
