// libFuzzer's entry for the job reader: any text is priced or refused.
#include <sstream>

#include "tests/fuzz/exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lockstep;
  std::istringstream text(std::string(data, data + size));
  try {
    // Nothing lies under /dev/null, so a job's relative file names lead nowhere.
    test::exercise(read_job(text, "/dev/null/job.yaml", {.paths = 2}));
  } catch (const JobError&) {
    return 0;
  }
  return 0;
}
