// A row, a total or a netting set comes as its own JSON, so that Python has every field that the command has.
#include "python/results.hpp"

#include <nanobind/stl/string.h>

#include "lockstep/lockstep.hpp"
#include "python/errors.hpp"
#include "python/gil.hpp"

namespace nb = nanobind;

namespace lockstep::python {
namespace {

template <std::string (*write)(const Results&)>
nb::str text_of(const Results& results) {
  return to_python(without_gil([&] { return write(results); }));
}

nb::tuple row_at(const Results& results, std::size_t index) {
  const Row& row = results.rows.at(index);
  return nb::make_tuple(to_python(to_json(row)), to_python(row.faults));
}

nb::list row_names(const Results& results) {
  nb::list names;
  for (const Row& row : results.rows) names.append(nb::make_tuple(to_python(row.id), to_python(row.scenario)));
  return names;
}

nb::list totals(const Results& results) {
  nb::list texts;
  for (const Total& total : results.totals) texts.append(to_python(to_json(total)));
  return texts;
}

nb::list netting_sets(const Results& results) {
  nb::list sets;
  for (const Exposure& set : results.netting_sets)
    sets.append(nb::make_tuple(to_python(to_json(set)), to_python(set.faults)));
  return sets;
}

nb::object faults(const Results& results) {
  std::vector<Fault> all;
  for (const Row& row : results.rows) all.insert(all.end(), row.faults.begin(), row.faults.end());
  if (all.empty() && results.var) all = results.var->faults;
  for (const Exposure& set : results.netting_sets) all.insert(all.end(), set.faults.begin(), set.faults.end());
  return to_python(all);
}

// The digest, the reporting currency, and the JSON of the run and of any VaR.
nb::tuple summary(const Results& results) {
  return nb::make_tuple(results.digest, to_python(results.reporting_currency), to_python(to_json(results.run)),
                        to_python(results.var ? to_json(*results.var) : ""));
}

}  // namespace

void bind_results(nb::module_& module) {
  nb::class_<Results>(module, "Results")
      .def("size", [](const Results& results) { return results.rows.size(); })
      .def("row", row_at)
      .def("row_names", row_names)
      .def("totals", totals)
      .def("netting_sets", netting_sets)
      .def("faults", faults)
      .def("summary", summary)
      .def("json", text_of<to_json>)
      .def("csv", text_of<to_csv>)
      .def("long_csv", text_of<to_long_csv>)
      .def("totals_csv", text_of<to_totals_csv>)
      .def("profiles_csv", text_of<to_profiles_csv>)
      .def("table", text_of<to_table>)
      .def("full_table", text_of<to_full_table>);
}

}  // namespace lockstep::python
