#pragma once

#include "io/array_writer.hpp"
#include "runtime/array_input.hpp"

// An output that replaces one of its own inputs must not lose what that held.

namespace gpuc {

/// Whether writing to `output` would replace the file or buffer that an input is `named` from. Another hard link to it
/// would not.
bool replaces(const std::string& output, const std::string& named, const Invocation& call);

/// Throws a usage error if it would. It is for inputs that no output may replace, such as a kernel.
void refuse_replacing(const std::string& output, const std::string& named, const Invocation& call);

/// Throws, naming --force, if there are any losses.
void refuse_losses(const std::vector<std::string>& losses);

bool loses_precision(DType from, DType to);

/// Whether a table's titles and header can stand above the result, which is to be written in `format`.
bool keeps_headings(const ArrayInput& input, const Shape& shape, std::optional<ArrayFormat> format);

/// What the input has that the result would not, each to follow "would lose". `format` is the result's, unless that is
/// a picture's.
std::vector<std::string> losses_of(const ArrayInput& input, const ArrayInfo& result, std::optional<ArrayFormat> format);

}  // namespace gpuc
