// Results, a part at a time, so that Python makes only the objects and the texts that are asked for.
#pragma once

#include <nanobind/nanobind.h>

namespace lockstep::python {

void bind_results(nanobind::module_& module);

}  // namespace lockstep::python
