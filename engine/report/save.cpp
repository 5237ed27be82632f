// Writes a file beside its target and renames it, so that a reader sees the old content or the new.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "lockstep/write.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

void require(bool succeeded, const fs::path& file) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }

  bool write(std::string_view content) const {
    while (!content.empty()) {
      const ssize_t written = ::write(number_, content.data(), content.size());
      if (written < 0) return false;
      content.remove_prefix(written);
    }
    return true;
  }

 private:
  int number_;
};

// A device, a pipe or an open descriptor such as /dev/stdout must not be replaced.
bool is_stream(const fs::path& file) {
  std::error_code ignored;
  const fs::path folder = file.parent_path();
  return fs::is_other(file, ignored) || folder == "/dev" || folder == "/dev/fd" || folder == "/proc/self/fd";
}

}  // namespace

// A link keeps pointing at the file.
fs::path save_target(const fs::path& file) {
  if (is_stream(file)) return fs::absolute(file).lexically_normal();
  const fs::path target = fs::weakly_canonical(fs::absolute(file));
  return fs::is_symlink(target) ? save_target(target.parent_path() / fs::read_symlink(target)) : target;
}

void check_can_save(const fs::path& file) {
  if (is_stream(file)) return;
  const fs::path target = save_target(file);
  errno = EISDIR;
  require(!fs::is_directory(target), file);
  require(::access(target.parent_path().c_str(), W_OK) == 0, file);
  require(!fs::exists(target) || ::access(target.c_str(), W_OK) == 0, file);
}

void save(const fs::path& file, std::string_view content) {
  if (is_stream(file)) {
    const Descriptor stream(::open(file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    return require(stream.get() >= 0 && stream.write(content), file);
  }
  check_can_save(file);
  const fs::path target = save_target(file);
  const fs::path partial = target.parent_path() / fmt::format(".lockstep-{:08x}", std::random_device()());
  const Descriptor out(::open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  require(out.get() >= 0, file);
  if (struct stat old = {}; ::stat(target.c_str(), &old) == 0) ::fchmod(out.get(), old.st_mode & 0777);
  if (out.write(content) && ::fsync(out.get()) == 0 && ::rename(partial.c_str(), target.c_str()) == 0) return;
  const int cause = errno;
  ::unlink(partial.c_str());
  errno = cause;
  require(false, file);
}

}  // namespace lockstep
