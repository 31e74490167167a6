#include "commands/compare.hpp"

#include "cli/batch_options.hpp"
#include "cli/subcommands.hpp"
#include "cli/values.hpp"

namespace gpuc {
namespace {

Command declare_compare(Options& add) {
  const auto options = std::make_shared<CompareOptions>();
  add.positionals("PATH", "Two pictures, or two folders", options->batch.paths);
  add.value("-o,--output", "OUT", "Write a picture of the differences; for folders, a folder/ of them",
            options->output);
  add.choice("--format", "The output's format, if the extension does not say; default png", image_formats,
             options->format, "F");
  add.value("--min-psnr", "DB", "Exit 1 if a pair's PSNR is lower",
            [options](const std::string& text) { options->min_psnr = parse_between(text, 0, 1000); });
  add.value("--min-ssim", "S", "Exit 1 if a pair's SSIM is lower",
            [options](const std::string& text) { options->min_ssim = parse_between(text, -1, 1); });
  add.count("--frame", "Compare this frame or page of each, from 1", options->batch.frame, std::size_t{1});
  declare_folder_options(add, options->batch);
  return {[options](Job& job) { run_compare(*options, job); }};
}

}  // namespace

Subcommand compare_subcommand() {
  return {"compare", "Measure how alike two pictures or two folders are", "  gpuc compare [OPTIONS] A B",
          "  gpuc compare original.png export.jpg -o diff.png\n"
          "  gpuc compare originals/ export/ --min-ssim 0.98",
          declare_compare};
}

}  // namespace gpuc
