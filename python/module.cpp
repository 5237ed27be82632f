// lockstep._native: the public C++ interface in plain values. The Python around it makes it pleasant.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <sstream>

#include "lockstep/lockstep.h"
#include "lockstep/lockstep.hpp"
#include "python/errors.hpp"
#include "python/gil.hpp"
#include "python/results.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace lockstep::python {
namespace {

// Numbers and keywords arrive as text, so that they are read and refused as the command's are.
using Text = const std::string&;
using OptionalText = const std::optional<std::string>&;

Simulation read_overrides(OptionalText paths, OptionalText seed, OptionalText generator) {
  Simulation overrides;
  if (paths) overrides.paths = read_whole_number(*paths, "paths");
  if (seed) overrides.seed = read_whole_number(*seed, "seed");
  if (generator) overrides.generator = read_generator(*generator, "generator");
  return overrides;
}

std::optional<Date> date_of(OptionalText text) {
  return text ? std::optional(read_date(*text, "valuation_date")) : std::nullopt;
}

// The array takes over the vector's memory.
nb::ndarray<nb::numpy, double> to_array(std::vector<double>&& values) {
  using Values = std::vector<double>;
  auto owned = std::make_unique<Values>(std::move(values));
  const nb::capsule owner(owned.get(), [](void* held) noexcept { delete static_cast<Values*>(held); });
  Values& kept = *owned.release();
  const std::size_t size = kept.size();
  return {kept.data(), 1, &size, owner};
}

// A forked child has none of the engine's threads, and would wait for them for ever: it must neither use nor free it.
class ProcessEngine {
 public:
  explicit ProcessEngine(const EngineOptions& options) : engine_(new Engine(options)) {}
  ProcessEngine(const ProcessEngine&) = delete;
  ProcessEngine& operator=(const ProcessEngine&) = delete;
  ~ProcessEngine() {
    if (!is_inherited()) delete engine_;
  }

  bool is_inherited() const { return process_ != ::getpid(); }
  Engine* operator->() const { return engine_; }

 private:
  Engine* engine_;
  pid_t process_ = ::getpid();
};

void open_engine(ProcessEngine* self, Text device, int threads, Text simd, int block_size, int cuda_streams,
                 Text gpu_memory_bytes) {
  EngineOptions options = {.threads = threads,
                           .simd = read_simd(simd, "simd"),
                           .block_size = block_size,
                           .cuda_streams = cuda_streams,
                           .gpu_memory_bytes = read_whole_number(gpu_memory_bytes, "gpu_memory_bytes")};
  read_device(device, "device", options);
  without_gil([&] { new (self) ProcessEngine(options); });
}

using OptionalFile = const std::optional<std::filesystem::path>&;

Results price(const ProcessEngine& engine, const Job& job, nb::handle progress, OptionalFile checkpoint,
              bool is_for_desk) {
  return interruptibly(progress, [&](Control control) {
    control.checkpoint = checkpoint.value_or("");
    return is_for_desk ? in_desk_units(engine->price(job, control)) : engine->price(job, control);
  });
}

nb::tuple report(const ProcessEngine& engine, const Job& job, nb::handle progress, OptionalFile checkpoint,
                 bool is_for_desk, Text title, bool shows_job_text) {
  Report made = interruptibly(progress, [&](Control control) {
    control.checkpoint = checkpoint.value_or("");
    return engine->report(job, control, {}, {title, shows_job_text, is_for_desk ? Units::desk : Units::plain});
  });
  return nb::make_tuple(nb::cast(std::move(made.results)), to_python(made.html));
}

nb::tuple calibrate(const ProcessEngine& engine, const Job& job, nb::handle progress) {
  const auto [json, table] = interruptibly(progress, [&](const Control& control) {
    const Calibration found = engine->calibrate(job, control);
    return std::pair(to_json(found), to_table(found));
  });
  return nb::make_tuple(to_python(json), to_python(table));
}

nb::tuple explain(const ProcessEngine& engine, const Job& job, OptionalText id, Text path) {
  const Explanation found = without_gil([&] { return engine->explain(job, id, read_whole_number(path, "path")); });
  return nb::make_tuple(to_python(to_json(found)), to_python(to_table(found)), to_python(found.faults));
}

nb::tuple paths(const ProcessEngine& engine, const Job& job, OptionalText id, Text first, Text count,
                nb::handle progress) {
  Paths found = interruptibly(progress, [&](const Control& control) {
    return engine->paths(job, id, read_whole_number(first, "first"), read_whole_number(count, "count"), control);
  });
  return nb::make_tuple(found.assets, found.step_draws, to_array(std::move(found.times)),
                        to_array(std::move(found.draws)), to_array(std::move(found.prices)),
                        to_array(std::move(found.levels)), to_array(std::move(found.values)), found.random_rates,
                        to_array(std::move(found.discounts)));
}

nb::tuple machine() {
  const Machine found = without_gil(this_machine);
  nb::list sets, gpus;
  for (const Simd simd : found.simd) sets.append(std::string(to_string(simd)));
  for (const Gpu& gpu : found.gpus) {
    gpus.append(nb::make_tuple(gpu.name, gpu.architecture, gpu.multiprocessors, gpu.memory_bytes, gpu.why_unusable));
  }
  return nb::make_tuple(found.cores, sets, gpus, found.why_no_gpu);
}

void open_draws(Draws* self, Text generator, Text seed, Text stream, Text skip) {
  without_gil([&] {
    new (self) Draws(read_generator(generator, "generator"), read_whole_number(seed, "seed"),
                     read_whole_number(stream, "stream"), read_whole_number(skip, "skip"));
  });
}

template <class T, void (Draws::*fill)(std::span<T>)>
void draw(Draws& draws, const nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>& out) {
  const std::span<T> values(const_cast<T*>(out.data()), out.size());  // before nanobind 2, the handle's const spreads
  without_gil([&] { (draws.*fill)(values); });
}

void bind_jobs(nb::module_& module) {
  nb::class_<Simulation>(module, "Simulation")
      .def_static("read", read_overrides, "paths"_a.none(), "seed"_a.none(), "generator"_a.none());
  nb::class_<Job>(module, "Job").def("size", &Job::size).def("faults", [](const Job& job) {
    return to_python(job.faults());
  });
  module.def("fault_text", [](Text place, Text cause, Text file, int line, int column, Text id) {
    return to_string(Fault{place, cause, {file, line, column}, id});
  });
  module.def("read_file", [](const std::filesystem::path& file, const Simulation& overrides) {
    return without_gil([&] { return read_job(file, overrides); });
  });
  module.def("read_text", [](const nb::bytes& text, const std::filesystem::path& name, const Simulation& overrides,
                             const Attachments& attachments) {
    std::istringstream stream(std::string(text.c_str(), text.size()));
    return without_gil([&] { return read_job(stream, name, overrides, attachments); });
  });
  module.def(
      "with_market_file",
      [](const Job& job, const std::filesystem::path& file, OptionalText date) {
        return without_gil([&] { return with_market(job, file, date_of(date)); });
      },
      "job"_a, "file"_a, "date"_a.none());
  module.def(
      "with_market_text",
      [](const Job& job, Text text, const std::filesystem::path& name, OptionalText date,
         const Attachments& attachments) {
        std::istringstream stream(text);
        return without_gil([&] { return with_market(job, stream, name, date_of(date), attachments); });
      },
      "job"_a, "text"_a, "name"_a, "date"_a.none(), "attachments"_a);
  module.def("save", [](const std::filesystem::path& file, Text text) { without_gil([&] { save(file, text); }); });
}

void bind_engine(nb::module_& module) {
  nb::class_<ProcessEngine>(module, "Engine")
      .def("__init__", open_engine, "device"_a, "threads"_a, "simd"_a, "block_size"_a, "cuda_streams"_a,
           "gpu_memory_bytes"_a)
      .def("is_inherited", &ProcessEngine::is_inherited)
      .def("price", price, "job"_a, "progress"_a.none(), "checkpoint"_a.none(), "is_for_desk"_a)
      .def("report", report, "job"_a, "progress"_a.none(), "checkpoint"_a.none(), "is_for_desk"_a, "title"_a,
           "shows_job_text"_a)
      .def("calibrate", calibrate, "job"_a, "progress"_a.none())
      .def("explain", explain, "job"_a, "id"_a.none(), "path"_a)
      .def("paths", paths, "job"_a, "id"_a.none(), "first"_a, "count"_a, "progress"_a.none());
  module.def("machine", machine);
}

void bind_draws(nb::module_& module) {
  nb::class_<Draws>(module, "Draws")
      .def("__init__", open_draws)
      .def("integers", draw<std::uint32_t, &Draws::integers>, "out"_a.noconvert())
      .def("uniforms", draw<double, &Draws::uniforms>, "out"_a.noconvert())
      .def("normals", draw<double, &Draws::normals>, "out"_a.noconvert());
}

}  // namespace
}  // namespace lockstep::python

NB_MODULE(_native, module) {
  using namespace lockstep::python;
  nb::set_leak_warnings(false);  // a daemon thread may still hold an engine at exit
  translate_exceptions();
  module.attr("version") = lockstep_version();
  module.attr("numerics_version") = lockstep::numerics_version;
  bind_jobs(module);
  bind_results(module);
  bind_engine(module);
  bind_draws(module);
}
