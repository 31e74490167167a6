#include "io/sidecars.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "base/text.hpp"

namespace gpuc {

std::vector<std::filesystem::path> sidecars_of(const std::filesystem::path& raster) {
  const std::string extension = lower_case(raster.extension().string());
  const std::string stem = std::filesystem::path(raster).replace_extension();
  std::vector<std::string> endings{".wld", ".tab", ".rpb", "_rpc.txt"};
  if (extension.size() >= 3)
    endings.insert(endings.end(), {extension.substr(0, 2) + extension.back() + 'w', extension + 'w'});
  std::vector<std::filesystem::path> found{raster.string() + ".aux.xml", raster.string() + ".msk"};
  for (std::string& ending : endings) {
    found.emplace_back(stem + ending);
    std::ranges::transform(ending, ending.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    found.emplace_back(stem + ending);
  }
  std::error_code ignored;
  std::erase_if(found, [&](const auto& path) { return !std::filesystem::is_regular_file(path, ignored); });
  return found;
}

void remove_stale_sidecars(const std::filesystem::path& raster) {
  std::error_code ignored;
  for (const char* ending : {".aux.xml", ".msk", ".msk.ovr"})
    std::filesystem::remove(raster.string() + ending, ignored);
  remove_overviews(raster);
}

void remove_overviews(const std::filesystem::path& raster) {
  std::error_code ignored;
  std::filesystem::remove(raster.string() + ".ovr", ignored);
}

}  // namespace gpuc
