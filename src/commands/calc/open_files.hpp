#pragma once

#include <list>

#include "commands/calc/request.hpp"

namespace gpuc::calc {

/// The rasters that were used last, kept open for as long as their files do not change.
/// The job must outlive it. For one thread at a time.
class OpenFiles {
 public:
  explicit OpenFiles(Job& job) : job_(job) {}

  ArrayInput open(const std::string& path, const ArrayFileOptions& options);

 private:
  struct Entry {
    ArrayFileOptions options;
    std::vector<std::int64_t> version;
    ArrayInput input;
  };

  Job& job_;
  std::list<Entry> entries_;  ///< The latest first.
};

}  // namespace gpuc::calc
