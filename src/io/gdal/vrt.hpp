#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace gpuc::gdal {

/// The files that one part of a VRT names, such as a band. It may be empty.
using SourceGroup = std::vector<std::filesystem::path>;

/// The files that a VRT's own text names. `folder` is where the VRT lies. It opens nothing, and throws at a URL.
std::vector<SourceGroup> parse_vrt_sources(std::string_view text, const std::filesystem::path& folder);

/// The sources that a VRT names, at any depth; none for any other file. Throws unless each is a regular local file:
/// some of GDAL's drivers would fetch a URL by themselves, and a missing source would read as zeros.
/// It also throws past the limits on a VRT's depth and sources.
std::vector<std::filesystem::path> local_sources_of(const std::filesystem::path& file);

}  // namespace gpuc::gdal
