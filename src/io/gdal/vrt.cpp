#include "io/gdal/vrt.hpp"

#include <set>

#include <pugixml.hpp>

#include "base/fail.hpp"
#include "base/input.hpp"
#include "base/text.hpp"

namespace gpuc::gdal {
namespace {

namespace fs = std::filesystem;

// GDAL looks this far for the root element.
bool is_vrt(Input& input) { return text_of(input.peek(1024)).find("<VRTDataset") != std::string_view::npos; }

// GDAL's XML parser ignores case, and takes an attribute for an element.
bool names_a_source(std::string_view name) {
  const std::string lower = lower_case(name);
  return lower.ends_with("filename") || lower.ends_with("dataset") || lower == "dempath";
}

// The file in a name such as NETCDF:"a.nc":rain.
std::string file_in(std::string_view source) {
  constexpr std::string_view prefix = "NETCDF:";
  if (!source.starts_with(prefix)) return std::string(source);
  source = source.substr(prefix.size(), source.rfind(':') - prefix.size());
  return std::string(source.starts_with('"') && source.size() > 1 ? source.substr(1, source.size() - 2) : source);
}

std::vector<fs::path> sources_in(const std::string& text, const fs::path& folder) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size()); !parsed)
    fail("damaged VRT: {} at byte {}", lower_case(parsed.description()), parsed.offset);
  std::vector<fs::path> sources;
  for (const pugi::xpath_node& found : document.select_nodes("//*")) {
    const pugi::xml_node node = found.node();
    bool is_relative = false;
    for (const pugi::xml_attribute attribute : node.attributes()) {
      if (lower_case(attribute.name()) == "relativetovrt") is_relative = attribute.as_bool();
      if (names_a_source(attribute.name())) sources.emplace_back(attribute.value());
    }
    const std::string_view name = trim(node.text().get());
    if (!names_a_source(node.name()) || name.empty()) continue;
    if (name.find("://") != std::string_view::npos) fail("its source '{}' is not a local file", name);
    sources.push_back(is_relative ? folder / file_in(name) : fs::path(file_in(name)));
  }
  return sources;
}

}  // namespace

std::vector<fs::path> local_sources_of(const fs::path& file) {
  std::vector<fs::path> sources;
  std::set<fs::path> seen;
  for (std::vector<fs::path> waiting{file}; !waiting.empty();) {
    const fs::path path = std::move(waiting.back());
    waiting.pop_back();
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) fail("its source '{}' is missing, or is not a local file", path.string());
    const fs::path real = fs::canonical(path, ignored);
    if (!seen.insert(real).second) continue;
    if (seen.size() > 1) sources.push_back(real);
    Input input = Input::open(path, path);
    if (!is_vrt(input)) continue;
    for (fs::path& source : sources_in(std::string(text_of(input.read_rest())), real.parent_path()))
      waiting.push_back(std::move(source));
  }
  return sources;
}

}  // namespace gpuc::gdal
