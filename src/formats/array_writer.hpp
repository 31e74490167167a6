#pragma once

#include <array>

#include "base/names.hpp"
#include "base/output.hpp"
#include "formats/array.hpp"

namespace gpuc {

enum class ArrayFormat { Npy, Csv, Tsv, Text };

/// The names are also the extensions.
constexpr std::array<Named<ArrayFormat>, 4> array_formats{
    {{"npy", ArrayFormat::Npy}, {"csv", ArrayFormat::Csv}, {"tsv", ArrayFormat::Tsv}, {"txt", ArrayFormat::Text}}};

/// Throws if the format cannot hold this shape.
void require_writable(ArrayFormat format, const Shape& shape, const std::string& name);

/// Text is for f32, with a line for each row (or each element of a vector), no header, and digits that read back
/// exactly.
void write_array(Output& output, const Array& array, ArrayFormat format);

}  // namespace gpuc
