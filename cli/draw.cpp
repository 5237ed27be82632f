// The command that prints random numbers.
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace lockstep::cli {
namespace {

template <class T>
void emit(Draws& draws, void (Draws::*fill)(std::span<T>), std::uint64_t count, bool binary) {
  std::vector<T> values;
  for (; count != 0; count -= values.size()) {
    values.resize(std::min<std::uint64_t>(count, 1 << 14));
    (draws.*fill)(values);
    if (binary) {
      print({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
    } else {
      print(fmt::format("{}\n", fmt::join(values, "\n")));
    }
  }
}

}  // namespace

int draw(const DrawArguments& arguments) {
  Draws draws(read_generator(arguments.generator, "--generator"), read_whole_number(arguments.seed, "--seed"),
              read_whole_number(arguments.stream, "--stream"), read_whole_number(arguments.skip, "--skip"));
  const std::uint64_t count = read_whole_number(arguments.count, "--count");
  if (arguments.as == "integer") {
    emit(draws, &Draws::integers, count, arguments.binary);
  } else {
    emit(draws, arguments.as == "normal" ? &Draws::normals : &Draws::uniforms, count, arguments.binary);
  }
  return success;
}

}  // namespace lockstep::cli
