#pragma once

#include <variant>

#include "io/array_writer.hpp"
#include "io/codecs/image.hpp"

namespace gpuc {

/// The format of an output that holds an array.
using DataFormat = std::variant<ArrayFormat, ImageFormat>;

/// These throw usage errors. A path with no extension is CSV.
DataFormat parse_data_format(std::string_view name);
DataFormat data_format_of(const std::string& path);
DType parse_stored_dtype(std::string_view name);
/// The picture format that a path's extension names, or `otherwise` if it has none. Throws a usage error.
ImageFormat picture_format_of(const std::string& path, ImageFormat otherwise);

/// The names that the parse functions accept.
std::vector<std::string> data_format_names();
std::vector<std::string> stored_dtype_names();

}  // namespace gpuc
