#include "runtime/data_format.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/formats.hpp"
#include "io/selection.hpp"

namespace gpuc {
namespace {

std::optional<DataFormat> format_named(std::string_view name) {
  if (const auto format = value_named(array_formats, name)) return *format;
  if (const auto format = value_named(image_formats, name); format && codec_of(*format).encode) return *format;
  return std::nullopt;
}

}  // namespace

DataFormat parse_data_format(std::string_view name) {
  const std::optional<DataFormat> format = format_named(lower_case(name));
  if (!format)
    fail_usage("expected npy, npz, safetensors, csv, tsv, tif, or a picture's format such as png, not '{}'", name);
  return *format;
}

DataFormat data_format_of(const std::string& path) {
  const std::string extension = extension_of(split_output(path).file);
  const std::optional<DataFormat> format = format_named(extension.empty() ? "csv" : extension);
  if (!format)
    fail_usage(
        "{}: unknown format '{}'; use npy, npz, safetensors, csv, tsv, tif, a picture's such as png, or --format", path,
        extension);
  return *format;
}

ImageFormat picture_format_of(const std::string& path, ImageFormat otherwise) {
  const std::string extension = extension_of(path);
  if (extension.empty()) return otherwise;
  const std::optional<ImageFormat> format = value_named(image_formats, extension);
  if (!format)
    fail_usage("{}: unknown picture format '{}'; use {}, or --format", path, extension, names_of_writable_formats());
  return *format;
}

DType parse_stored_dtype(std::string_view name) {
  const DType dtype = dtype_named(lower_case(name)).value_or(DType::BF16);  // Which no file holds.
  if (dtype == DType::BF16) fail_usage("expected f16, f32, f64, bool, or i or u with 8, 16, 32 or 64, not '{}'", name);
  return dtype;
}

std::vector<std::string> data_format_names() {
  std::vector<std::string> names = names_in(array_formats);
  for (const auto& [name, format] : image_formats) {
    if (format_named(name) == DataFormat(format)) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> stored_dtype_names() {
  std::vector<std::string> names;
  for (int i = 0; i <= static_cast<int>(DType::F64); ++i) {
    if (const auto dtype = static_cast<DType>(i); dtype != DType::BF16) names.emplace_back(name_of(dtype));
  }
  return names;
}

}  // namespace gpuc
