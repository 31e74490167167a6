#pragma once

#include "io/text/table.hpp"
#include "pipeline/options.hpp"
#include "runtime/job.hpp"

namespace gpuc {

struct InfoOptions {
  ImgprocOptions batch;  ///< The inputs, and how they are listed and decoded.
  text::TableOptions table;
  bool check = false;
  bool stats = false;
  bool hash = false;

  bool reads_values() const { return check || stats || hash; }
};

/// Prints a line for each input, in their order. It goes on after a bad one, and throws AlreadyReported at the end.
void run_info(const InfoOptions& options, Job& job);

}  // namespace gpuc
