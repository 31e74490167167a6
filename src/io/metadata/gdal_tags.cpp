#include "io/metadata/gdal_tags.hpp"

#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace gpuc {
namespace {

constexpr std::uint16_t gdal_metadata_tag = 42112;
constexpr std::uint16_t gdal_no_data_tag = 42113;

struct ItemDepthCheck final : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    return node.type() != pugi::node_element || std::cmp_less(depth(), max_gdal_metadata_depth);
  }
};

// Returns false if the tag is missing or is not XML.
// Depth is limited because pugixml removes a node by recursion, and indents each line by its depth.
bool load_items(const Exif& tags, pugi::xml_document& document) {
  if (!document.load_string(Exif::text(tags.main, gdal_metadata_tag).c_str())) return false;
  if (ItemDepthCheck check; !document.traverse(check))
    fail("its GDAL metadata is nested more than {} deep", max_gdal_metadata_depth);
  return true;
}

bool is_colour_label(const pugi::xml_node& item) {
  return std::string_view(item.attribute("role").value()) == "colorinterp";
}

void store_items(Exif& tags, const pugi::xml_node& root) {
  std::ostringstream text;
  root.print(text);
  tags.main.erase(gdal_metadata_tag);
  if (root.first_child()) tags.main[gdal_metadata_tag] = Exif::Field::of_text(text.str());
}

}  // namespace

std::optional<double> gdal_no_data(const Exif& tags) {
  return parse_number(trim(Exif::text(tags.main, gdal_no_data_tag)));
}

void set_gdal_no_data(Exif& tags, std::optional<double> marker) {
  tags.main.erase(gdal_no_data_tag);
  if (marker) tags.main[gdal_no_data_tag] = Exif::Field::of_text(fmt::format("{}", *marker));
}

// Of two items that say the same thing, GDAL goes by the later.
void set_gdal_scaling(Exif& tags, std::size_t band, double scale, double offset) {
  pugi::xml_document document;
  if (!load_items(tags, document)) document.load_string("<GDALMetadata/>");
  for (const auto& [name, value] : {std::pair("SCALE", scale), std::pair("OFFSET", offset)}) {
    pugi::xml_node item = document.document_element().append_child("Item");
    item.append_attribute("name") = name;
    item.append_attribute("sample") = band;
    item.append_attribute("role") = lower_case(name).c_str();
    item.text() = value;
  }
  store_items(tags, document.document_element());
}

std::optional<std::array<std::size_t, 3>> gdal_colour_bands(const Exif& tags) {
  pugi::xml_document document;
  load_items(tags, document);
  const auto band_labelled = [&](std::string_view colour) -> std::optional<std::size_t> {
    for (const pugi::xml_node item : document.document_element().children("Item")) {
      if (is_colour_label(item) && lower_case(item.text().get()) == colour) return item.attribute("sample").as_uint();
    }
    return std::nullopt;
  };
  const std::optional red = band_labelled("red");
  const std::optional green = band_labelled("green");
  const std::optional blue = band_labelled("blue");
  if (!red || !green || !blue) return std::nullopt;
  return std::array{*red, *green, *blue};
}

bool gdal_denies_alpha(const Exif& tags, std::size_t band) {
  pugi::xml_document document;
  load_items(tags, document);
  for (const pugi::xml_node item : document.document_element().children("Item")) {
    if (is_colour_label(item) && item.attribute("sample").as_uint() == band)
      return lower_case(item.text().get()) != "alpha";
  }
  return false;
}

void drop_stale_gdal_items(Exif& tags) {
  pugi::xml_document document;
  if (!load_items(tags, document)) return;
  constexpr std::array<std::size_t, 3> usual_order{0, 1, 2};
  const bool is_reordered = gdal_colour_bands(tags).value_or(usual_order) != usual_order;
  pugi::xml_node root = document.document_element();
  for (pugi::xml_node item = root.first_child(); item;) {
    const bool is_statistic = std::string_view(item.attribute("name").value()).starts_with("STATISTICS_");
    const bool is_stale = is_statistic || is_colour_label(item) || (is_reordered && item.attribute("sample"));
    const pugi::xml_node visited = std::exchange(item, item.next_sibling());
    if (is_stale) root.remove_child(visited);
  }
  store_items(tags, root);
}

}  // namespace gpuc
