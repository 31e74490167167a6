#pragma once

#include <filesystem>
#include <vector>

namespace gpuc::gdal {

/// The sources that a VRT names, at any depth; none for any other file. Throws unless each is a regular local file:
/// some of GDAL's drivers would fetch a URL by themselves, and a missing source would read as zeros.
std::vector<std::filesystem::path> local_sources_of(const std::filesystem::path& file);

}  // namespace gpuc::gdal
