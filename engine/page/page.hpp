// The report as one HTML page: the files of web/, and the data that their scripts draw.
#pragma once

#include "engine/analyses/study.hpp"

namespace lockstep {

std::string write_page(const PricedBook& priced, std::span<const Study> studies, std::string_view command,
                       const ReportOptions& options);

// `market` is the book's, fitted.
std::string write_page(const Book& book, const MarketData& market, const Calibration& calibration,
                       std::string_view command, const ReportOptions& options);

}  // namespace lockstep
