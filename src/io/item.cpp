#include "io/item.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/codecs/formats.hpp"
#include "io/codecs/unsupported.hpp"

namespace gpuc {

std::string safe_relative_path(std::string_view path) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(path, '/')) {
    if (part == ".." && !parts.empty()) parts.pop_back();
    if (part != ".." && part != "." && !part.empty()) parts.emplace_back(part);
  }
  return join(parts, "/");
}

FileName::FileName(std::string_view path) : stem(path.substr(path.rfind('/') + 1)) {
  const std::size_t dot = stem.rfind('.');
  if (dot == 0 || dot == std::string_view::npos || stem == "..") return;
  extension = stem.substr(dot + 1);
  stem = stem.substr(0, dot);
}

namespace {

bool has_picture_extension(std::string_view path) {
  constexpr std::array<std::string_view, 11> also_read{"heics", "heifs", "btf",   "dib",  "jif", "jps",
                                                       "mpo",   "pjp",   "pjpeg", "rgbe", "tf8"};
  const std::string extension = lower_case(FileName(path).extension);
  return value_named(image_formats, extension).value_or(ImageFormat::Raw) != ImageFormat::Raw ||
         std::ranges::count(also_read, extension) > 0 || refusal_by_extension(extension);
}

}  // namespace

bool names_picture(std::string_view path) {
  return has_picture_extension(path) && !FileName(path).stem.starts_with('.');
}

bool names_picture_member(std::string_view path) {
  return has_picture_extension(path) && !FileName(path).stem.starts_with("._") && extension_of(path) != "npy";
}

}  // namespace gpuc
