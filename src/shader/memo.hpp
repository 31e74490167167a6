#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "base/hash.hpp"

namespace gpuc {

/// An in-memory cache of immutable objects that are slow to make. It shares their ownership with its callers.
/// Once it has a few hundred entries, it evicts those that nobody else holds.
/// Thread-safe. A thread waits for another's work only if both want the same key.
template <class Thing>
class Memo {
 public:
  using Pointer = std::shared_ptr<const Thing>;

  /// Calls `renew` with the cached object, or with null. What `renew` returns is cached and returned.
  template <class Renew>
  Pointer get(const Digest& key, const Renew& renew) {
    const std::shared_ptr<Entry> entry = find(key);
    const std::scoped_lock lock(entry->mutex);
    entry->thing = renew(entry->thing);
    return entry->thing;
  }

 private:
  struct Entry {
    std::mutex mutex;
    Pointer thing;
  };

  std::shared_ptr<Entry> find(const Digest& key) {
    constexpr std::size_t most = 512;
    const std::scoped_lock lock(mutex_);
    if (const auto known = entries_.find(key); known != entries_.end()) return known->second;
    if (entries_.size() >= most)
      std::erase_if(entries_, [](const auto& pair) {
        return pair.second.use_count() == 1 && pair.second->thing.use_count() <= 1;
      });
    return entries_[key] = std::make_shared<Entry>();
  }

  std::mutex mutex_;
  std::map<Digest, std::shared_ptr<Entry>> entries_;
};

}  // namespace gpuc
