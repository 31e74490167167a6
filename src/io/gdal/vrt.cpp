#include "io/gdal/vrt.hpp"

#include <algorithm>
#include <map>

#include <pugixml.hpp>

#include "base/fail.hpp"
#include "base/input.hpp"
#include "base/limits.hpp"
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

// Gathers the names in a VRT's XML.
class SourceCollector final : public pugi::xml_tree_walker {
 public:
  explicit SourceCollector(fs::path folder) : folder_(std::move(folder)) {}

  bool for_each(pugi::xml_node& node) override {
    if (node.type() != pugi::node_element) return true;
    if (depth() <= 1) groups.emplace_back();
    bool is_relative = false;
    for (const pugi::xml_attribute attribute : node.attributes()) {
      if (lower_case(attribute.name()) == "relativetovrt") is_relative = attribute.as_bool();
      if (names_a_source(attribute.name())) add(attribute.value(), attribute.value());
    }
    const std::string_view name = trim(node.text().get());
    if (names_a_source(node.name()) && !name.empty())
      add(name, is_relative ? folder_ / file_in(name) : fs::path(file_in(name)));
    return true;
  }

  std::vector<SourceGroup> groups;

 private:
  void add(std::string_view name, fs::path file) {
    if (name.find("://") != std::string_view::npos) fail("its source '{}' is not a local file", name);
    groups.back().push_back(std::move(file));
  }

  fs::path folder_;
};

// Follows VRTs through the files that they name, and reads each file once.
// GDAL reads a nested VRT again each time that it is named, so a few small files could keep it busy for years.
class SourceWalk {
 public:
  /// Both are 0 for a file that is not a VRT.
  struct Nesting {
    std::size_t depth = 0;
    std::size_t sources = 0;  ///< Of the band that has most.
  };

  // `level` is the number of VRTs that lead to the file.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as max_vrt_depth.
  Nesting visit(const fs::path& path, std::size_t level) {
    require_depth(level);
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) fail("its source '{}' is missing, or is not a local file", path.string());
    const fs::path real = fs::canonical(path, ignored);
    // A VRT that leads back to itself finds zeros here, and is left to GDAL's check for recursion.
    const auto [known, is_new] = seen_.try_emplace(real, Nesting{0, 0});
    if (!is_new) return known->second;
    if (level > 0) files.push_back(real);

    Nesting nesting;
    for (const SourceGroup& group : groups_in(path, real.parent_path())) {
      std::size_t sources = 0;
      for (const fs::path& source : group) {
        const Nesting inner = visit(source, level + 1);
        nesting.depth = std::max(nesting.depth, inner.depth + 1);
        sources += std::max<std::size_t>(inner.sources, 1);
      }
      nesting.sources = std::max(nesting.sources, sources);
    }
    require_depth(nesting.depth);
    if (nesting.sources > max_vrt_sources)
      fail("a band has {} sources, with those of nested VRTs, and the limit is {}", nesting.sources, max_vrt_sources);
    known->second = nesting;
    return nesting;
  }

  std::vector<fs::path> files;

 private:
  static void require_depth(std::size_t depth) {
    if (depth > max_vrt_depth) fail("its VRTs are nested more than {} deep", max_vrt_depth);
  }

  static std::vector<SourceGroup> groups_in(const fs::path& path, const fs::path& folder) {
    Input input = Input::open(path, path);
    if (!is_vrt(input)) return {};
    return parse_vrt_sources(text_of(input.read_rest()), folder);
  }

  std::map<fs::path, Nesting> seen_;
};

}  // namespace

std::vector<SourceGroup> parse_vrt_sources(std::string_view text, const fs::path& folder) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size()); !parsed)
    fail("damaged VRT: {} at byte {}", lower_case(parsed.description()), parsed.offset);
  SourceCollector collector(folder);
  document.traverse(collector);
  return std::move(collector.groups);
}

std::vector<fs::path> local_sources_of(const fs::path& file) {
  SourceWalk walk;
  walk.visit(file, 0);
  return std::move(walk.files);
}

}  // namespace gpuc::gdal
