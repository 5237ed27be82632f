// Checks a file before any of it is used.
#include "engine/run/checkpoint.hpp"

#include <bit>
#include <cstring>
#include <fstream>
#include <sstream>

#include "engine/job/fingerprint.hpp"
#include "engine/job/sha256.hpp"
#include "engine/run/ranks.hpp"
#include "lockstep/write.hpp"

namespace lockstep {
namespace {

// From this one on, paths give the same sums, and only what is made of them differs.
constexpr u64 oldest_numerics = 2;

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view signature = "lockstep checkpoint ";
constexpr int checkpoint_version = 1;
constexpr std::size_t hash_size = 64;
constexpr double seconds_between_saves = 1.7;  // at least; the round that is under way ends first

u64 label_of(const std::string& name) {
  return name.empty() ? 0 : std::stoull(sha256(name).substr(0, 16), nullptr, 16);
}

}  // namespace

Checkpoint::Checkpoint(const Book& book, const Control& control) : is_kept_(!control.checkpoint.empty()) {
  if (!is_kept_ && control.cluster == nullptr) return;
  fingerprint_ = fingerprint(book);
  if (control.cluster == nullptr || control.cluster->rank() == 0) file_ = control.checkpoint;
  Words words = file_.empty() ? Words() : read();
  if (control.cluster != nullptr) {
    Key all;
    for (const BookedTrade& trade : book.trades) all.add(trade.sampling.samples);
    all.add(is_kept_, numerics_version);
    if (!is_common(*control.cluster, fingerprint_ + all.bytes())) {
      throw JobError("", "the ranks have different jobs, options or releases; give each the same files and options");
    }
    broadcast(*control.cluster, words);
  }

  try {
    take(book, words);
  } catch (const DamagedWords&) {
    refuse("is damaged");
  }
  if (!file_.empty()) check_can_save(file_);
}

void Checkpoint::refuse(const std::string& cause) const {
  throw JobError(
      "", fmt::format("this checkpoint {}; it is left as it is. To start afresh, delete it or name another", cause),
      {file_.string()});
}

Words Checkpoint::read() const {
  namespace fs = std::filesystem;
  if (!fs::exists(file_)) return {};
  if (!fs::is_regular_file(file_)) throw JobError("", "a checkpoint must be a plain file", {file_.string()});
  std::ifstream stream(file_, std::ios::binary);
  if (!stream) refuse("cannot be read");
  std::string first_line(signature.size() + 8, 0);
  stream.getline(first_line.data(), std::ssize(first_line));
  first_line.resize(std::strlen(first_line.c_str()));
  if (!first_line.starts_with(signature))
    refuse(fs::is_empty(file_) ? "is empty" : "is damaged, or is some other file");
  if (first_line.substr(signature.size()) != std::to_string(checkpoint_version)) {
    refuse(fmt::format("has the version {}, and this release reads {}", in_quotes(first_line.substr(signature.size())),
                       checkpoint_version));
  }
  std::ostringstream content;
  content << stream.rdbuf();
  const std::string_view bytes = content.view();
  if (bytes.size() < 2 * hash_size + 8 || bytes.size() % 8 != 0 ||
      !bytes.starts_with(sha256(bytes.substr(hash_size)))) {
    refuse("is damaged");
  }
  if (bytes.substr(hash_size, hash_size) != fingerprint_) refuse("is from another job: only the paths may differ");
  Words words((bytes.size() - 2 * hash_size) / 8);
  std::memcpy(words.data(), bytes.data() + 2 * hash_size, 8 * words.size());
  return words;
}

void Checkpoint::take(const Book& book, std::span<const std::int64_t> words) {
  if (words.empty()) return;
  WordReader reader(words);
  if (const u64 numerics = reader.word(); numerics < oldest_numerics || numerics > numerics_version) {
    refuse(fmt::format("holds sums of numerics {}, and this release has numerics {}", numerics, numerics_version));
  }
  while (!reader.empty()) {
    Ledger& ledger = ledgers_[reader.word()];
    Words& record = ledger[reader.word()];
    const std::span<const std::int64_t> own = reader.list();
    record.assign(own.begin(), own.end());
  }
  for (const auto& [index, record] : ledgers_[label_of("")]) {
    if (index >= book.trades.size()) throw DamagedWords();
    const BookedTrade& trade = book.trades[index];
    if (const u64 samples = Record::from(record).samples; samples > trade.sampling.samples) {
      refuse(fmt::format("holds {} paths of {}, more than the {} asked for",
                         samples * trade.sampling.replicates * trade.sampling.twins, in_quotes(trade.id),
                         trade.sampling.paths()));
    }
  }
}

Ledger* Checkpoint::ledger(const std::string& name) { return is_kept_ ? &ledgers_[label_of(name)] : nullptr; }

void Checkpoint::save_if_due() {
  if (since_save_.seconds() >= seconds_between_saves) save();
}

void Checkpoint::save() {
  if (file_.empty()) return;
  Key body;
  body.add(std::int64_t{numerics_version});
  for (const auto& [label, ledger] : ledgers_) {
    for (const auto& [index, words] : ledger) {
      body.add(label, index);
      body.add_all(words);
    }
  }
  const std::string signed_part = fingerprint_ + body.bytes();
  lockstep::save(file_, fmt::format("{}{}\n{}{}", signature, checkpoint_version, sha256(signed_part), signed_part));

  since_save_ = {};
}

}  // namespace lockstep
