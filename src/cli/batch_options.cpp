#include "cli/batch_options.hpp"

namespace gpuc {

void declare_folder_options(Options& add, ImgprocOptions& options) {
  add.flag("-r,--recursive", "Descend into folders", options.recursive);
  add.count("-j,--threads", "Host threads; default one for each core", options.threads, std::size_t{1});
  add.count("--max-pixels", "Refuse larger pictures; default 1000000000", options.max_pixels, std::size_t{1});
}

void declare_batch_options(Options& add, ImgprocOptions& options) {
  declare_folder_options(add, options);
  add.value("--files-from", "FILE", "Take more inputs from this list, one to a line", options.files_from);
  add.flag("-0,--null", "The list is separated by NULs", options.null_separated);
}

}  // namespace gpuc
