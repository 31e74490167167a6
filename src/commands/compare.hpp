#pragma once

#include "io/input_list.hpp"
#include "pipeline/options.hpp"
#include "runtime/data_format.hpp"
#include "runtime/job.hpp"

namespace gpuc {

struct CompareOptions {
  ImgprocOptions batch;  ///< Its paths are the two files or folders.
  std::optional<std::string> output;
  std::optional<ImageFormat> format;
  std::optional<double> min_psnr;
  std::optional<double> min_ssim;

  /// For the picture of the differences that goes to `path`.
  ImageFormat format_for(const std::string& path) const {
    return format ? *format : picture_format_of(path, ImageFormat::Png);
  }
  bool writes_to_folder(const Invocation& call) const {
    return output && (output->ends_with('/') || is_folder(call, *output));
  }
};

void run_compare(const CompareOptions& options, Job& job);

}  // namespace gpuc
