// Says how the run was made, and puts all the data into the page.
#include "engine/page/page.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "engine/page/data.hpp"

namespace lockstep {

std::string_view blank_page();  // made by cmake/embed_page.cmake

namespace {

Json run_data(const PricedBook& priced, std::string_view command) {
  const Run& run = priced.results.run;
  Json files = Json::array();
  for (const JobFile& file : priced.book.texts) {
    files.push_back({{"name", file.name}, {"bytes", file.bytes}, {"sha256", file.sha256}, {"text", file.text}});
  }
  return {{"command", command},
          {"version", LOCKSTEP_VERSION},
          {"numerics", numerics_version},
          {"digest", priced.results.digest},
          {"device", to_string(run)},
          {"seconds", run.seconds},
          {"gpu_failure", run.gpu_failure},
          {"files", std::move(files)}};
}

}  // namespace

std::string write_page(const PricedBook& priced, std::span<const Study> studies, std::string_view command) {
  const Book& book = priced.book;
  const std::optional<Date>& today = book.spec->valuation_date;
  Json data = {{"today", today ? Json(to_string(*today)) : Json()}};
  data["run"] = run_data(priced, command);
  data["samplings"] = samplings_data(book);
  data["totals"] = totals_data(priced);
  data["notices"] = notices_data(priced);
  data["scenarios"] = scenarios_data(book);
  data["surfaces"] = surfaces_data(book);
  data["trades"] = trades_data(priced, studies);
  // Only a "<" can end the element that holds the data. The scripts put users' text nowhere but in text nodes.
  return boost::replace_first_copy(std::string(blank_page()), "@data@",
                                   boost::replace_all_copy(compact(data), "<", "\\u003c"));
}

}  // namespace lockstep
