#include "commands/info.hpp"

#include "cli/batch_options.hpp"
#include "cli/subcommands.hpp"
#include "cli/values.hpp"

namespace gpuc {
namespace {

Command declare_info(Options& add) {
  const auto options = std::make_shared<InfoOptions>();
  add.positionals("PATH", "Pictures, arrays, rasters, folders or archives", options->batch.paths);
  add.flag("--check", "Decode everything, and exit 1 if a file is damaged", options->check);
  add.flag("--stats", "Add each channel's mean and standard deviation, and a last line for all", options->stats);
  add.flag("--hash", "Add a perceptual hash, to find pictures that look alike", options->hash);
  declare_table_options(add, options->table);
  declare_batch_options(add, options->batch);
  return {[options](Job& job) { run_info(*options, job); }};
}

}  // namespace

Subcommand info_subcommand() {
  return {"info", "Describe, check and measure pictures, arrays and rasters", "  gpuc info [OPTIONS] PATH...",
          "  gpuc info photo.heic weights.npy\n"
          "  gpuc info --json photo.jpg | jq .width\n"
          "  gpuc info -r --check --stats --json dataset/",
          declare_info};
}

}  // namespace gpuc
