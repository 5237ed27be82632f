// Compiled kernels on disk. A kernel from here is not tried against the CPU again, so it must be the user's own, and
// have passed its trial on the same compiler, driver and kind of GPU.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace lockstep {

// It is only ever a short cut: an entry that cannot be trusted is a miss, and a failure to write is ignored.
class KernelCache {
 public:
  static std::filesystem::path default_root();  // empty for no cache

  // `platform` names all but the source that a kernel's trial depends on. Past `most_bytes`, the entries that have
  // gone longest without use are deleted.
  KernelCache(const std::filesystem::path& root, std::string platform, std::uintmax_t most_bytes = 256 << 20);

  std::optional<std::string> find(const std::string& source) const;
  void keep(const std::string& source, const std::string& cubin) const;

 private:
  std::string key_of(const std::string& source) const;
  void evict() const;

  std::filesystem::path folder_;  // the user's own, inside the root
  std::string platform_;
  std::uintmax_t most_bytes_;
};

}  // namespace lockstep
