// Compiles kernels with NVRTC, and keeps them on disk.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace lockstep {

struct EmbeddedHeader {
  const char* name;
  const char* text;
};

// The headers that kernels include, as they stood when the library was built.
std::span<const EmbeddedHeader> embedded_headers();

class Compiler {
 public:
  // `architecture` is 90 for sm_90. Throws DeviceError if NVRTC is absent or cannot compile for it.
  explicit Compiler(int architecture);

  // Returns a CUBIN. Threads may call this at once.
  std::string compile(const std::string& source) const;

  // The disk cache is only ever a short cut: a damaged entry is a miss, and a failure to write is ignored.
  std::optional<std::string> find(const std::string& source) const;
  void keep(const std::string& source, const std::string& cubin) const;

 private:
  std::filesystem::path entry(const std::string& source) const;

  std::string architecture_option_;
  std::string fingerprint_;       // of everything but the source that decides the CUBIN
  std::filesystem::path folder_;  // empty for no cache
};

}  // namespace lockstep
