// Builds Python's faults, and raises its exceptions.
#include "python/errors.hpp"

#include <system_error>

namespace nb = nanobind;

namespace lockstep::python {
namespace {

nb::object from_errors(const char* name) { return nb::module_::import_("lockstep._errors").attr(name); }

void set_error(const nb::object& exception) { PyErr_SetObject(exception.type().ptr(), exception.ptr()); }

}  // namespace

nb::str to_python(const std::string& text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

nb::list to_python(const std::vector<Fault>& faults) {
  const nb::object make = from_errors("engine_fault");
  nb::list list;
  for (const Fault& fault : faults) {
    const Location& at = fault.location;
    list.append(make(to_python(fault.place), to_python(fault.cause), to_python(at.file), at.line, at.column,
                     to_python(fault.id)));
  }
  return list;
}

void translate_exceptions() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const JobError& error) {
      set_error(from_errors("JobError")(to_python(error.faults())));
    } catch (const DeviceError& error) {
      set_error(from_errors("DeviceError")(to_python(error.what())));
    } catch (const std::system_error& error) {
      set_error(nb::handle(PyExc_OSError)(error.code().value(), to_python(error.what())));
    }
  });
}

}  // namespace lockstep::python
