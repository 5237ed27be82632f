// NVRTC's options, and the layout of the cache.
#include "engine/cuda/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <vector>

#include "engine/cuda/libraries.hpp"
#include "engine/job/sha256.hpp"
#include "lockstep/write.hpp"

namespace lockstep {
namespace {

constexpr std::array fixed_options = {"--std=c++20", "--fmad=false", "--device-as-default-execution-space"};

std::filesystem::path cache_folder() {
  if (const char* chosen = std::getenv("LOCKSTEP_CACHE_DIR")) return chosen;
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != 0) {
    return std::filesystem::path(cache) / "lockstep";
  }
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::filesystem::path(home) / ".cache" / "lockstep" : "";
}

// One of NVRTC's outputs, which come as a size and then the bytes.
template <class GetSize, class Get>
std::string output(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, 0);
  check(get(program, bytes.data()));
  return bytes;
}

}  // namespace

Compiler::Compiler(int architecture)
    : architecture_option_(fmt::format("--gpu-architecture=sm_{}", architecture)), folder_(cache_folder()) {
  int major = 0;
  int minor = 0;
  int count = 0;
  check(nvrtc().nvrtcVersion(&major, &minor));
  check(nvrtc().nvrtcGetNumSupportedArchs(&count));
  std::vector<int> supported(count);
  check(nvrtc().nvrtcGetSupportedArchs(supported.data()));
  if (std::find(supported.begin(), supported.end(), architecture) == supported.end()) {
    throw DeviceError(fmt::format("NVRTC {}.{} cannot compile for sm_{}", major, minor, architecture));
  }
  std::string all = fmt::format("{}.{} {} {}", major, minor, architecture_option_, fmt::join(fixed_options, " "));
  for (const EmbeddedHeader& header : embedded_headers()) all += header.text;
  fingerprint_ = sha256(all);
}

std::string Compiler::compile(const std::string& source) const {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, text] : embedded_headers()) {
    names.push_back(name);
    texts.push_back(text);
  }
  nvrtcProgram program = nullptr;
  check(nvrtc().nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", static_cast<int>(names.size()), texts.data(),
                                   names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(Nvrtc::nvrtcDestroyProgram)> owner(&program,
                                                                                  nvrtc().nvrtcDestroyProgram);
  std::vector<const char*> options(fixed_options.begin(), fixed_options.end());
  options.push_back(architecture_option_.c_str());
  if (nvrtc().nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) != NVRTC_SUCCESS) {
    throw DeviceError("NVRTC failed: " + output(program, nvrtc().nvrtcGetProgramLogSize, nvrtc().nvrtcGetProgramLog));
  }
  return output(program, nvrtc().nvrtcGetCUBINSize, nvrtc().nvrtcGetCUBIN);
}

std::filesystem::path Compiler::entry(const std::string& source) const {
  return folder_ / (sha256(fingerprint_ + source) + ".kernel");
}

// An entry is the SHA-256 of a CUBIN, and then the CUBIN.
std::optional<std::string> Compiler::find(const std::string& source) const {
  if (folder_.empty()) return std::nullopt;
  std::ostringstream content;
  content << std::ifstream(entry(source), std::ios::binary).rdbuf();
  const std::string_view bytes = content.view();
  std::string cubin(bytes.substr(std::min<std::size_t>(64, bytes.size())));
  return bytes.starts_with(sha256(cubin)) ? std::optional(std::move(cubin)) : std::nullopt;
}

void Compiler::keep(const std::string& source, const std::string& cubin) const {
  if (folder_.empty()) return;
  try {
    std::filesystem::create_directories(folder_);
    save(entry(source), sha256(cubin) + cubin);
  } catch (const std::system_error&) {
    return;
  }
}

}  // namespace lockstep
