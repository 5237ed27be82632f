// Where the text of a command goes.
#pragma once

#include "cli/commands.hpp"
#include "lockstep/write.hpp"

namespace lockstep::cli {

// A destination is checked first, so that a long run need not come before a refusal.
void check_destination(const std::string& option, const std::string& file, const Job& job);

// A signal leaves the old file, and no draft.
void save_whole(const std::string& file, const TextWriter& write);

class Output {
 public:
  Output(const OutputArguments& arguments, const Job& job);

  bool wants(const std::string& format) const;
  bool is_standard() const { return arguments_.file == "-"; }
  void write(const TextWriter& content) const;

 private:
  const OutputArguments& arguments_;
};

}  // namespace lockstep::cli
