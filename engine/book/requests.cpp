// The limits on the results, and the range of a confidence.
#include "engine/book/requests.hpp"

#include <set>

namespace lockstep {

void check_confidences(const std::vector<double>& levels, std::size_t most, const Place& place) {
  if (levels.empty() || levels.size() > most) place.fail("needs from 1 to {} levels", most);
  for (std::size_t i = 0; i < levels.size() && !place.faults().full(); ++i) {
    if (place[i].finite(levels[i]) < 0.5 || levels[i] >= 1)
      place[i].fail("must be at least 0.5 and below 1, and is {}; 99% is written 99% or 0.99", levels[i]);
  }
}

void check_requests(const Book& book, const Place& job) {
  const JobSpec& spec = *book.spec;
  if (book.asks_for(Greek::hazard)) job["greeks"].fail("only a CVA has hazard; ask for it in exposure.greeks");
  if (spec.var && spec.scenarios.empty()) job["var"].fail("needs the job's scenarios, over which it is taken");
  if (spec.var) check_confidences(spec.var->confidence, limits::confidences, job["var"]["confidence"]);
  const std::size_t markets = book.scenarios.size() + 1;
  if (book.keeps_scenario_rows() && markets * spec.instruments.size() > limits::rows)
    job["scenarios"].fail("the results may have at most {} rows; split the job, or give var: {{rows: false}}",
                          limits::rows);
  std::set<std::pair<std::string_view, std::string_view>> groups;
  for (const Trade& trade : spec.instruments) {
    if (trade.tags.size() <= limits::tags) groups.insert(trade.tags.begin(), trade.tags.end());
  }
  if (markets * (groups.size() + 1) > limits::totals) {
    job["instruments"].fail(
        "their tags have {} values, each with {} totals, and the results may have at most {}; put x- before a key that "
        "is not for grouping",
        groups.size(), markets, limits::totals);
  }
}

void check_tags(const Tags& tags, const Place& place) {
  if (tags.size() > limits::tags) place.fail("a trade may have at most {}", limits::tags);
  if (tags.contains("")) place.fail("a tag needs a name");
}

}  // namespace lockstep
