#include "commands/buffer_store.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace gpuc {

void BufferStore::put(const Context& gpu, const std::string& name, const calc::ResidentRaster& raster) {
  const std::scoped_lock lock(mutex_);
  if (gpu.is_lost()) fail_device("@{}: the device was lost", name);
  rasters_.insert_or_assign(name, raster);
  lost_.erase(name);
}

bool BufferStore::has(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return rasters_.contains(name);
}

calc::ResidentRaster BufferStore::get(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  require(name);
  return rasters_.at(name);
}

void BufferStore::drop(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (lost_.erase(name) == 0) require(name);
  rasters_.erase(name);
}

std::map<std::string, calc::ResidentRaster> BufferStore::all() const {
  const std::scoped_lock lock(mutex_);
  return rasters_;
}

std::size_t BufferStore::bytes() const {
  const std::scoped_lock lock(mutex_);
  std::size_t total = 0;
  for (const auto& [name, raster] : rasters_) total += raster.tensor.size_bytes();
  return total;
}

void BufferStore::lose_all() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, raster] : rasters_) lost_.insert(name);
  rasters_.clear();
}

std::vector<std::string> BufferStore::lost() const {
  const std::scoped_lock lock(mutex_);
  return {lost_.begin(), lost_.end()};
}

void BufferStore::require(const std::string& name) const {
  if (lost_.contains(name)) fail("@{}: the buffer was lost with the device; put it again", name);
  if (!rasters_.contains(name)) fail("@{}: there is no such buffer; see 'gpuc buffer list'", name);
}

}  // namespace gpuc
