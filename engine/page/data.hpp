// The parts of a page's data. Each is of bounded size, and counts what it leaves out.
#pragma once

#include "engine/analyses/study.hpp"
#include "engine/write/json.hpp"

namespace lockstep {

inline constexpr std::size_t listed_greeks = 5000;  // of one trade, or of the book

// The table's trades in the job's order, the largest with their risk, and those of `studies` with their charts.
Json trades_data(const PricedBook& priced, std::span<const Study> studies);

Json charts_data(const Study& study, const Book& book);

Json greeks_data(std::span<const Sensitivity> greeks);
Json sampling_data(const Sampling& sampling);

// Of the whole book, whatever the table leaves out.
Json totals_data(const PricedBook& priced);
Json summary_data(const PricedBook& priced);  // what the page opens with, in desk units
Json notices_data(const PricedBook& priced);
Json samplings_data(const Book& book);

Json exposure_data(const Results& results);  // with its Greeks in desk units

inline Json pair_of(const Figure& figure) { return {figure.value, figure.std_error}; }

// The shapes in which the page lays out the scenarios' rows and the quotes of each surface.
Json scenarios_data(const Book& book);
Json surfaces_data(const Book& book);

// Of the assets that have been fitted, and perhaps of surfaces that are interpolated too.
Json fits_data(const MarketData& market, const JobSpec& spec, bool with_surfaces);

// Bytes that are not UTF-8 become U+FFFD.
inline std::string compact(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace lockstep
