// The command lockstep-mpi: each rank takes its part of its machine, and all price one job.
#include <algorithm>
#include <set>
#include <sstream>
#include <thread>

#include "cli/arguments.hpp"
#include "cli/mpi/world.hpp"
#include "engine/job/limits.hpp"

namespace lockstep::cli {
namespace {

// In order, each rank takes the first GPU that it sees and that no other has taken. Slurm may show each rank its own
// as number 0, so they are known by UUID. Ranks that are left use the CPU or, if they ask for a GPU, share one.
void take_share_of_machine(EngineOptions& options, World& world) {
  const bool chooses = options.device == Device::automatic || (options.device == Device::cuda && options.gpu < 0);
  const std::vector<Gpu> gpus = chooses ? this_machine().gpus : std::vector<Gpu>();
  std::string seen;
  for (const Gpu& gpu : gpus) seen += gpu.uuid + ' ';
  const auto [everyones, position] = world.gather_nearby(seen);
  std::set<std::string> taken;
  const auto take_one = [&](const std::string& list) {
    std::istringstream uuids(list);
    std::size_t index = 0;
    for (std::string uuid; uuids >> uuid && !taken.insert(uuid).second;) ++index;
    return index;
  };
  for (std::size_t rank = 0; rank < position; ++rank) take_one(everyones[rank]);
  if (const std::size_t free = take_one(seen); chooses) {
    options.device = free < gpus.size() || options.device == Device::cuda ? Device::cuda : Device::cpu;
    options.gpu = static_cast<int>(free < gpus.size() ? free : position % std::max<std::size_t>(gpus.size(), 1));
  }
  const auto fair_share = static_cast<int>(std::thread::hardware_concurrency() / everyones.size());
  if (options.threads == 0) options.threads = std::clamp(fair_share, 1, usable_cores());
}

Outcome run(int argc, char** argv, World& world) {
  std::ostringstream out;
  std::ostringstream errors;
  std::variant<PriceArguments, int> parsed = parse_for_mpi(argc, argv, out, errors);
  if (const int* status = std::get_if<int>(&parsed)) {
    if (world.rank() == 0) print(out.str());
    return {*status, errors.str()};
  }
  auto& arguments = std::get<PriceArguments>(parsed);
  arguments.command.insert(0, "mpirun -n " + std::to_string(world.size()) + ' ');
  take_share_of_machine(arguments.options, world);
  // Only rank 0 has the standard input.
  std::string text;
  if (arguments.job.file == "-" && world.rank() == 0) {
    text.resize(limits::job_bytes + 1);  // the reader refuses that much
    text.resize(std::cin.read(text.data(), std::ssize(text)).gcount());
  }
  world.broadcast(text);
  std::istringstream input(text);
  return {price(load_job(arguments.job, input), arguments, &world)};
}

}  // namespace
}  // namespace lockstep::cli

int main(int argc, char** argv) {
  using namespace lockstep::cli;
  World world(argc, argv);
  handle_signals();
  interrupt_on(SIGTERM);  // which is what mpirun and Slurm send
  Outcome outcome = {success};
  try {
    outcome = run(argc, argv, world);
  } catch (const RankFailed&) {
    outcome = {failure};
  } catch (...) {
    outcome = outcome_of_exception();
  }
  return world.end(outcome);
}
