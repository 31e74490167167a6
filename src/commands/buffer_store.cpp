#include "commands/buffer_store.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace gpuc {

bool is_buffer_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  return !name.empty() && name.size() <= 64 && name.find_first_not_of(allowed) == std::string_view::npos;
}

void BufferStore::put(const Context& gpu, const std::string& name, const Tensor& tensor) {
  const std::scoped_lock lock(mutex_);
  if (gpu.is_lost()) fail_device("@{}: the device was lost", name);
  tensors_.insert_or_assign(name, tensor);
  lost_.erase(name);
}

bool BufferStore::has(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return tensors_.contains(name);
}

Tensor BufferStore::get(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  require(name);
  return tensors_.at(name);
}

void BufferStore::drop(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (lost_.erase(name) == 0) require(name);
  tensors_.erase(name);
}

std::map<std::string, Tensor> BufferStore::all() const {
  const std::scoped_lock lock(mutex_);
  return tensors_;
}

std::size_t BufferStore::bytes() const {
  const std::scoped_lock lock(mutex_);
  std::size_t total = 0;
  for (const auto& [name, tensor] : tensors_) total += tensor.size_bytes();
  return total;
}

void BufferStore::lose_all() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, tensor] : tensors_) lost_.insert(name);
  tensors_.clear();
}

std::vector<std::string> BufferStore::lost() const {
  const std::scoped_lock lock(mutex_);
  return {lost_.begin(), lost_.end()};
}

void BufferStore::require(const std::string& name) const {
  if (lost_.contains(name)) fail("@{}: the buffer was lost with the device; put it again", name);
  if (!tensors_.contains(name)) fail("@{}: there is no such buffer; see 'gpuc buffer list'", name);
}

}  // namespace gpuc
