#pragma once

#include <list>

#include "commands/calc/request.hpp"

namespace gpuc::calc {

/// The rasters that were used last, kept open for as long as their files do not change.
class OpenRasters {
 public:
  explicit OpenRasters(Job& job) : job_(job) {}

  RasterPointer open(const Source& source);

 private:
  struct Entry {
    std::string path;
    std::optional<std::size_t> band;
    std::array<std::int64_t, 4> version;
    RasterPointer raster;
  };

  Job& job_;
  std::list<Entry> entries_;  ///< The latest first.
};

}  // namespace gpuc::calc
