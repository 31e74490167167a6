#include "io/sidecars.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include <pugixml.hpp>

#include "base/names.hpp"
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

bool sidecar_reorders_colours(const std::filesystem::path& raster) {
  const std::string sidecar = raster.string() + ".aux.xml";
  std::error_code ignored;
  pugi::xml_document document;
  if (!std::filesystem::is_regular_file(sidecar, ignored) || !document.load_file(sidecar.c_str())) return false;
  constexpr std::array<Named<int>, 3> usual_bands{{{"red", 1}, {"green", 2}, {"blue", 3}}};
  for (const pugi::xml_node band : document.document_element().children("PAMRasterBand")) {
    const std::optional<int> usual = value_named(usual_bands, lower_case(band.child_value("ColorInterp")));
    if (usual && usual != band.attribute("band").as_int()) return true;
  }
  return false;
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
