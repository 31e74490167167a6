#include "runtime/buffer_store.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace gpuc {

void BufferStore::put(const Context& gpu, const std::string& name, const AnnotatedArray& array) {
  const std::scoped_lock lock(mutex_);
  if (gpu.is_lost()) fail_device("@{}: the device was lost", name);
  arrays_.insert_or_assign(name, array);
  lost_.erase(name);
}

bool BufferStore::has(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return arrays_.contains(name);
}

AnnotatedArray BufferStore::get(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  require(name);
  return arrays_.at(name);
}

void BufferStore::drop(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (lost_.erase(name) == 0) require(name);
  arrays_.erase(name);
}

std::map<std::string, AnnotatedArray> BufferStore::all() const {
  const std::scoped_lock lock(mutex_);
  return arrays_;
}

std::size_t BufferStore::bytes() const {
  const std::scoped_lock lock(mutex_);
  std::size_t total = 0;
  for (const auto& [name, array] : arrays_) total += array.values().size_bytes();
  return total;
}

void BufferStore::lose_all() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, array] : arrays_) lost_.insert(name);
  arrays_.clear();
}

std::vector<std::string> BufferStore::lost() const {
  const std::scoped_lock lock(mutex_);
  return {lost_.begin(), lost_.end()};
}

void BufferStore::require(const std::string& name) const {
  if (lost_.contains(name)) fail("@{}: the buffer was lost with the device; put it again", name);
  if (!arrays_.contains(name)) fail("@{}: there is no such buffer; see 'gpuc buffer list'", name);
}

}  // namespace gpuc
