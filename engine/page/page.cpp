// Says how the run was made, and puts all the data into the page.
#include "engine/page/page.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "engine/page/data.hpp"

namespace lockstep {

std::string_view blank_page();  // made by cmake/embed_page.cmake

namespace {

Json run_data(const Book& book, const Run& run, const std::string& digest, std::string_view command,
              const ReportOptions& options) {
  Json files = Json::array();
  for (const JobFile& file : book.texts) {
    files.push_back({{"name", file.name}, {"bytes", file.bytes}, {"sha256", file.sha256}});
    if (options.shows_job_text) files.back()["text"] = file.text;
  }
  return {{"command", command},
          {"title", options.title},
          {"version", LOCKSTEP_VERSION},
          {"numerics", numerics_version},
          {"digest", digest},
          {"device", to_string(run)},
          {"seconds", run.seconds},
          {"gpu_failure", run.gpu_failure},
          {"files", std::move(files)}};
}

std::string page_with(Json data, const Book& book) {
  const std::optional<Date>& today = book.spec->valuation_date;
  data["today"] = today ? Json(to_string(*today)) : Json();
  // Only a "<" can end the element that holds the data. The scripts put users' text nowhere but in text nodes.
  return boost::replace_first_copy(std::string(blank_page()), "@data@",
                                   boost::replace_all_copy(compact(data), "<", "\\u003c"));
}

}  // namespace

std::string write_page(const PricedBook& priced, std::span<const Study> studies, std::string_view command,
                       const ReportOptions& options) {
  const Book& book = priced.book;
  Json data = {{"run", run_data(book, priced.results.run, priced.results.digest, command, options)}};
  data["samplings"] = samplings_data(book);
  data["totals"] = totals_data(priced);
  data["summary"] = summary_data(priced);
  data["exposure"] = exposure_data(priced.results);
  data["is_in_desk_units"] = priced.results.units == Units::desk;
  data["notices"] = notices_data(priced);
  data["scenarios"] = scenarios_data(book);
  data["surfaces"] = surfaces_data(book);
  data["trades"] = trades_data(priced, studies);
  data["fits"] = fits_data(book.market, *book.spec, false);
  return page_with(std::move(data), book);
}

std::string write_page(const Book& book, const MarketData& market, const Calibration& calibration,
                       std::string_view command, const ReportOptions& options) {
  Json data = {{"run", run_data(book, calibration.run, calibration.digest, command, options)}};
  data["samplings"] = samplings_data(Book());
  data["fits"] = fits_data(market, *book.spec, true);
  return page_with(std::move(data), book);
}

}  // namespace lockstep
