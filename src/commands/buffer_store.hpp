#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "calc/resident.hpp"
#include "gpu/context.hpp"

namespace gpuc {

/// Arrays that stay on the device between commands. One is never changed, only replaced, so a job that is using it
/// is not disturbed. Thread-safe.
class BufferStore {
 public:
  void put(const Context& gpu, const std::string& name, const calc::ResidentRaster& raster);
  bool has(const std::string& name) const;

  /// These throw if there is no such buffer, and say if it was lost.
  calc::ResidentRaster get(const std::string& name) const;
  void drop(const std::string& name);

  std::map<std::string, calc::ResidentRaster> all() const;
  std::size_t bytes() const;

  /// Forgets them all, since their device has gone.
  void lose_all();

  /// Those that were lost, and have not been put or dropped since.
  std::vector<std::string> lost() const;

 private:
  void require(const std::string& name) const;

  mutable std::mutex mutex_;
  std::map<std::string, calc::ResidentRaster> rasters_;
  std::set<std::string> lost_;
};

}  // namespace gpuc
