#pragma once

#include "commands/imgproc.hpp"
#include "commands/imgproc/sources.hpp"

namespace gpuc::imgproc {

struct Task {
  std::string input;
  std::string output = {};
  std::optional<ImageFormat> format = {};  ///< Nothing means the input's.
};

struct Work {
  bool is_batch = false;  ///< If so, a bad file does not stop the rest.
  std::vector<Task> tasks;
  std::vector<Task> existing;  ///< Left out by --skip-existing.
  std::vector<Unreadable> unreadable;
};

/// Pairs each input of this shard with its output. Throws usage errors, colliding names among them, before any work.
Work find_work(const ImgprocOptions& options, const Job& job);

}  // namespace gpuc::imgproc
