// The engine's faults and exceptions, as the classes of lockstep/_errors.py.
#pragma once

#include <nanobind/nanobind.h>

#include "lockstep/errors.hpp"

namespace lockstep::python {

// Bytes that are not UTF-8, as in some files' names, become escapes.
nanobind::str to_python(const std::string& text);
nanobind::list to_python(const std::vector<Fault>& faults);

void translate_exceptions();

}  // namespace lockstep::python
