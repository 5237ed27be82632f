// An engine's latest fits, by a hash of all that each was made from. Any number of threads may use it at once.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "engine/base/limits.hpp"
#include "engine/base/sha256.hpp"

namespace lockstep {

class FitCache {
 public:
  // Null if there is none. A key must always be used with the same type.
  template <class Fit>
  std::shared_ptr<const Fit> find(const Sha256& key) {
    const std::lock_guard lock(mutex_);
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return std::static_pointer_cast<const Fit>(found->second->fit);
  }

  // It takes the place of any with that key, and of those that have gone unused for longest.
  void keep(const Sha256& key, std::shared_ptr<const void> fit, std::size_t bytes) {
    std::list<Entry> added = {{key, std::move(fit), bytes}};
    const std::lock_guard lock(mutex_);
    if (const auto found = places_.find(key); found != places_.end()) drop(found->second);
    places_.emplace(key, added.begin());
    entries_.splice(entries_.begin(), added);
    for (bytes_ += bytes; bytes_ > limits::fit_bytes;) drop(std::prev(entries_.end()));
  }

 private:
  struct Entry {
    Sha256 key;
    std::shared_ptr<const void> fit;
    std::size_t bytes;
  };

  void drop(std::list<Entry>::iterator entry) {
    bytes_ -= entry->bytes;
    places_.erase(entry->key);
    entries_.erase(entry);
  }

  std::mutex mutex_;
  std::list<Entry> entries_;  // the latest first
  std::map<Sha256, std::list<Entry>::iterator> places_;
  std::size_t bytes_ = 0;
};

}  // namespace lockstep
