#include "shader/texel_format.hpp"

#include <fmt/core.h>

namespace gpuc {

DType TexelFormat::shader_type() const {
  if (is_float(dtype) || encoding != Encoding::Plain) return DType::F32;
  return is_signed(dtype) ? DType::I32 : DType::U32;
}

std::string TexelFormat::name() const {
  std::string_view suffix = is_signed(dtype) ? "i" : "ui";
  if (is_float(dtype)) suffix = "f";
  if (encoding == Encoding::Normalised) suffix = is_signed(dtype) ? "_snorm" : "";
  if (encoding == Encoding::Srgb) suffix = "_srgb";
  return fmt::format("{}{}{}", std::string_view("rgba").substr(0, channels), 8 * size_of(dtype), suffix);
}

}  // namespace gpuc
