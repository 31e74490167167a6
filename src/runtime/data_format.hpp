#pragma once

#include <variant>

#include "io/array_writer.hpp"
#include "io/codecs/image.hpp"

namespace gpuc {

using DataFormat = std::variant<ArrayFormat, ImageFormat>;

/// These throw usage errors. A path with no extension is CSV.
DataFormat parse_data_format(std::string_view name);
DataFormat data_format_of(const std::string& path);
DType parse_stored_dtype(std::string_view name);
/// What those accept.
std::vector<std::string> data_format_names();
std::vector<std::string> stored_dtype_names();

}  // namespace gpuc
