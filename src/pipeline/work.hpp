#pragma once

#include <set>

#include "pipeline/destinations.hpp"
#include "pipeline/viewing_sink.hpp"

// The pipeline's first stage: listing the inputs, and pairing them with outputs.

namespace gpuc::imgproc {

/// What the command line says of where pictures come from and go, before any is listed.
struct Paths {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  SinkKind kind = SinkKind::Files;
  std::optional<Input> piped = {};  ///< Stdin, if it has been peeked at.
  bool has_piped_archive = false;
};

/// With --graphics, it may go there by way of a file or a pipe.
bool goes_to_terminal(const ImgprocOptions& options, const Invocation& call);

/// Throws usage errors.
Paths read_paths(const ImgprocOptions& options, const Invocation& call);

/// A file or an archive that was listed. The targets of an archive's members are found as they come.
struct Task {
  Item item;
  std::string index = {};  ///< What {index} stands for. Empty if it has to be counted, since there are archives.
  std::vector<Target> targets = {};
};

/// All that one run of the pipeline is to do. The tasks' targets point into `destinations`.
struct Work {
  std::unique_ptr<const Destinations> destinations;
  bool is_batch = false;  ///< If so, a bad file does not stop the rest.
  bool has_archives = false;
  bool replaces_archive = false;
  std::vector<Task> tasks = {};
  std::vector<Item> unreadable = {};
  std::vector<std::pair<std::string, std::string>> skipped = {};  ///< Inputs, each with an output that is up to date.
  std::optional<Input> piped = {};
  std::set<std::string> inputs_at_risk = {};  ///< Of an output whose name depends on its size.
  Viewing viewing = {};
};

/// Lists all the inputs, with their targets. Throws usage errors.
Work list_work(const ImgprocOptions& options, Paths paths, std::vector<Look> looks, const Invocation& call);

/// A batch that writes no files, and has no tasks yet. Each task is to get a target for each look that it needs.
Work inspection_work(const ImgprocOptions& options, std::vector<Look> looks, const Invocation& call);

/// Throws a usage error if names collide. Then keeps the tasks of this shard that are not up to date.
void select_work(Work& work, const ImgprocOptions& options, const Invocation& call);

}  // namespace gpuc::imgproc
