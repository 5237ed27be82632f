// Compiles kernels with NVRTC.
#pragma once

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

  // Of everything but the source that decides the CUBIN.
  std::string fingerprint() const;

 private:
  std::string architecture_option_;
};

}  // namespace lockstep
