// Checks a destination before the run, and replaces it after.
#include "cli/output.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include "cli/terminal.hpp"

namespace lockstep::cli {

void check_destination(const std::string& option, const std::string& file, const Job& job) {
  if (file.empty()) throw JobError(option, "needs the name of a file");
  if (file == "-") return;
  if (job.was_read_from(file)) throw JobError(option, "is the job's own file");
  check_can_save(file);
}

// A pipe has no old content and no draft, and may block for ever.
void save_whole(const std::string& file, const TextWriter& write) {
  if (std::error_code ignored; std::filesystem::is_other(file, ignored)) return save(file, write);
  Interruptible until_saved;
  const std::atomic<bool>& cancelled = *until_saved.control().cancel;
  save(file, [&](const TextSink& sink) {
    write([&](std::string_view piece) { cancelled ? throw Cancelled() : sink(piece); });
  });
}

Output::Output(const OutputArguments& arguments, const Job& job) : arguments_(arguments) {
  check_destination("--output", arguments.file, job);
}

bool Output::wants(const std::string& format) const {
  if (!arguments_.format.empty()) return arguments_.format == format;
  return boost::to_lower_copy(std::filesystem::path(arguments_.file).extension().string()) == '.' + format;
}

void Output::write(const TextWriter& content) const {
  if (is_standard()) return print(content);
  save_whole(arguments_.file, content);
}

}  // namespace lockstep::cli
