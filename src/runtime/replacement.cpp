#include "runtime/replacement.hpp"

#include <sys/stat.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/buffer_name.hpp"
#include "io/gdal/alignment.hpp"
#include "io/selection.hpp"

namespace gpuc {
namespace {

int significant_bits(DType dtype) {
  if (is_float(dtype)) return dtype == DType::F64 ? 53 : dtype == DType::F32 ? 24 : 11;
  return dtype == DType::Bool ? 1 : narrow<int>(8 * size_of(dtype));
}

// A result of another size is a window, which the user asked for.
bool loses_place(const ArrayInfo& source, const ArrayInfo& result) {
  if (!source.geo.is_placed()) return false;
  if (!result.geo.is_placed() || (result.geo.crs.empty() && !source.geo.crs.empty())) return true;
  const bool has_same_size = source.shape[0] == result.shape[0] && source.shape[1] == result.shape[1];
  return has_same_size && !gdal::grid_difference(result, source).empty();
}

}  // namespace

bool replaces(const std::string& output, const std::string& named, const Invocation& call) {
  const std::string input = split_input(named, call).file;
  if (buffer_name(output)) return output == input;
  struct stat target{};
  struct stat source{};
  if (output == "-" || stat(call.resolve(output).c_str(), &target) != 0 || !S_ISREG(target.st_mode)) return false;
  const bool is_stdin = input == "-";
  if ((is_stdin ? fstat(call.in, &source) : stat(call.resolve(input).c_str(), &source)) != 0) return false;
  if (source.st_dev != target.st_dev || source.st_ino != target.st_ino) return false;
  std::error_code ignored;
  return target.st_nlink == 1 || is_stdin ||
         std::filesystem::canonical(call.resolve(input), ignored) ==
             std::filesystem::canonical(call.resolve(output), ignored);
}

void refuse_replacing(const std::string& output, const std::string& named, const Invocation& call) {
  if (replaces(output, named, call)) fail_usage("{} is also an input; write to another name", output);
}

void refuse_losses(const std::vector<std::string>& losses) {
  if (!losses.empty()) fail("replacing it would lose {}; write to another name, or add --force", join(losses, " and "));
}

bool loses_precision(DType from, DType to) {
  return significant_bits(to) < significant_bits(from) || (is_float(from) && !is_float(to));
}

bool keeps_headings(const ArrayInput& input, const Shape& shape, std::optional<ArrayFormat> format) {
  if (!input.table || input.table->has_labels || !format || !is_delimited(*format)) return false;
  const std::size_t columns = input.array.info().shape[1];
  return (shape.size() == 2 ? shape[1] : 1) == columns &&
         (columns == 1 || input.table->separator == separator_of(*format));
}

std::vector<std::string> losses_of(const ArrayInput& input, const ArrayInfo& result,
                                   std::optional<ArrayFormat> format) {
  const ArrayInfo& source = input.array.info();
  std::vector<std::string> losses = input.omissions;
  const auto add_if = [&](bool is_lost, const std::string& what) {
    if (is_lost) losses.push_back(what);
  };
  add_if(loses_precision(source.dtype, result.dtype),
         fmt::format("precision, in going from {} to {}", name_of(source.dtype), name_of(result.dtype)));
  add_if(result.bands() < source.bands(), "some of its bands");
  const bool stays_rgb = input.colours == BandColours::Rgb && !format && result.is_rgb();
  add_if(input.colours != BandColours::Unknown && !stays_rgb, "the colour labels of its bands");
  add_if(loses_place(source, result), "its georeferencing");
  if (!input.table) return losses;
  add_if(input.table->has_labels, "the labels of its rows");
  const bool changes_separator = format && is_delimited(*format) && input.table->separator != separator_of(*format);
  add_if(!trim(input.table->preamble).empty() && !keeps_headings(input, result.shape, format),
         changes_separator ? "its headings, as the result has another separator" : "its headings");
  add_if(input.table->has_comments, "its comments");
  add_if(input.table->has_rounded_integers, "digits of its longest integers");
  return losses;
}

}  // namespace gpuc
