#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "base/hash.hpp"

namespace gpuc {

/// Things that are slow to make, by key. Threads wait for each other only if they want the same one. Past a few
/// hundred, those that nobody holds are forgotten.
template <class Thing>
class Memo {
 public:
  using Pointer = std::shared_ptr<const Thing>;

  /// `renew` is given what is known, which may be null, and returns that or something to replace it.
  template <class Renew>
  Pointer get(const Digest& key, const Renew& renew) {
    const std::shared_ptr<Entry> entry = find(key);
    const std::scoped_lock lock(entry->mutex);
    return entry->thing = renew(entry->thing);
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
