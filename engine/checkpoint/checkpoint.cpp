// Checks a file before any of it is used.
#include "engine/checkpoint/checkpoint.hpp"

#include <fstream>
#include <sstream>

#include "engine/base/agreement.hpp"
#include "engine/checkpoint/fingerprint.hpp"
#include "lockstep/write.hpp"

namespace lockstep {
namespace {

constexpr std::string_view signature = "lockstep checkpoint ";
constexpr std::string_view checkpoint_format = "2";
constexpr std::size_t hash_size = 64;
constexpr double seconds_between_saves = 1.7;  // at least; the round that is under way ends first
constexpr double most_saving_share = 0.1;      // of the time

}  // namespace

Checkpoint::Checkpoint(const Book& book, const Control& control) : is_kept_(!control.checkpoint.empty()) {
  if (!is_kept_ && control.cluster == nullptr) return;
  if (is_kept_ && book.trades.size() * (book.scenarios.size() + 1) > limits::rows) {
    throw JobError(
        "",
        fmt::format(
            "a checkpoint holds at most {} valuations of trades in scenarios; split the job, or run it without one",
            limits::rows),
        {control.checkpoint.string()});
  }
  body_ = {numerics_version, fingerprint(book)};
  if (control.cluster == nullptr || control.cluster->rank() == 0) file_ = control.checkpoint;
  std::string content = file_.empty() ? "" : open();
  if (control.cluster != nullptr) {
    Key all;
    for (const BookedTrade& trade : book.trades) all.add(trade.sampling.samples, trade.faults.empty());
    if (book.exposure) all.add(book.exposure->sampling.samples);
    all.add(is_kept_, numerics_version);
    if (!is_common(*control.cluster, body_.job + all.bytes())) {
      throw JobError("", "the ranks have different jobs, options or releases; give each the same files and options");
    }
    broadcast(*control.cluster, content);
  }
  if (!content.empty()) read([&] { take(book, content); });
}

void Checkpoint::read(const std::function<void()>& action) const {
  try {
    action();
  } catch (const DamagedCheckpoint&) {
    refuse("is damaged");
  }
}

void Checkpoint::refuse(const std::string& cause) const {
  throw JobError(
      "", fmt::format("this checkpoint {}; it is left as it is. To start afresh, delete it or name another", cause),
      {file_.string()});
}

// Takes the lock. Returns the format's one digit, and then the body.
std::string Checkpoint::open() {
  namespace fs = std::filesystem;
  if (fs::exists(file_) && !fs::is_regular_file(file_))
    throw JobError("", "a checkpoint must be a plain file", {file_.string()});
  check_can_save(file_);
  lock_.emplace(file_);
  if (!fs::exists(file_)) return {};
  std::ifstream stream(file_, std::ios::binary);
  if (!stream) refuse("cannot be read");
  std::string first_line(signature.size() + 8, 0);
  stream.getline(first_line.data(), std::ssize(first_line));
  first_line.resize(first_line.find('\0'));
  if (!first_line.starts_with(signature))
    refuse(fs::is_empty(file_) ? "is empty" : "is damaged, or is some other file");
  const std::string format = first_line.substr(signature.size());
  if (format != "1" && format != checkpoint_format)
    refuse(fmt::format("has the version {}, and this release reads 1 and {}", in_quotes(format), checkpoint_format));
  std::ostringstream content;
  content << stream.rdbuf();
  const std::string_view bytes = content.view();
  if (bytes.size() <= hash_size || !bytes.starts_with(sha256(bytes.substr(hash_size)))) refuse("is damaged");
  return std::string(format).append(bytes.substr(hash_size));
}

void Checkpoint::take(const Book& book, std::string_view content) {
  const auto check = [&](u64 numerics, u64 readable, bool is_this_job) {
    if (numerics != readable)
      refuse(fmt::format("holds sums of numerics {}, and this release has numerics {}", numerics, numerics_version));
    if (!is_this_job) refuse("is from another job: only the paths may differ");
  };
  if (content.starts_with(checkpoint_format)) {
    CheckpointBody found = decode(content.substr(1));
    check(found.numerics, numerics_version, found.job == body_.job);
    body_ = std::move(found);
  } else {
    Format1Body found = read_format_1(content.substr(1));
    check(found.numerics, format_1_numerics, has_format_1_fingerprint(book, found.fingerprint));
    body_.unclaimed = std::move(found.records);
  }
  if (!body_.unclaimed.empty()) migration_.emplace(book, body_.unclaimed);
  for (const auto& [key, record] : ledger({}, {}, book)->records) {
    if (key.first >= book.trades.size()) throw DamagedCheckpoint();
    const BookedTrade& trade = book.trades[key.first];
    if (record.samples > trade.sampling.samples) {
      refuse(fmt::format("holds {} paths of {}, more than the {} asked for",
                         record.samples * trade.sampling.replicates * trade.sampling.sample_paths, in_quotes(trade.id),
                         trade.sampling.paths()));
    }
  }
}

Ledger* Checkpoint::ledger(const RunKey& key, Wave wave, const Book& book) {
  Ledger* const found = ledger(key);
  if (migration_) read([&] { migration_->claim(key, wave, book, *found); });
  return found;
}

void Checkpoint::save_if_due() {
  if (since_save_.seconds() >= max(seconds_between_saves, saving_seconds_ / most_saving_share)) save();
}

void Checkpoint::save() {
  if (file_.empty()) return;
  const Stopwatch watch;
  const std::string body = encode(body_);
  lockstep::save(file_, fmt::format("{}{}\n{}{}", signature, checkpoint_format, sha256(body), body));
  saving_seconds_ = watch.seconds();
  since_save_ = {};
}

std::string Checkpoint::finish() {
  std::string notice = migration_ ? migration_->notice() : "";
  migration_.reset();
  body_.unclaimed.clear();
  save();
  return notice;
}

}  // namespace lockstep
