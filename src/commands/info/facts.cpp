#include "commands/info/facts.hpp"

#include "array/views.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/unsupported.hpp"
#include "io/colour/icc.hpp"
#include "io/container.hpp"
#include "io/gdal/ascii_grid.hpp"
#include "io/input_list.hpp"
#include "io/metadata/edit.hpp"
#include "io/metadata/summary.hpp"
#include "io/npy.hpp"
#include "io/selection.hpp"

namespace gpuc::info {
namespace {

std::optional<ImageFormat> format_by_name(const Item& item) {
  return value_named(image_formats, extension_of(item.name));
}

// Only an array can give all of a TIFF's bands, in their own type, and with their place on the map.
bool is_raster(Input tiff) {
  const Image header = describe_picture(std::move(tiff), SIZE_MAX);
  return !header.metadata.geotiff.empty() || header.integers || header.needs_array;
}

std::string format_of_array(Input& input) {
  if (starts_with(input.peek(npy_magic.size()), npy_magic)) return "npy";
  if (const auto container = container_format_of(input))
    return container == ContainerFormat::Npz ? "npz" : "safetensors";
  if (looks_like_tiff(input.peek(4))) return "tif";
  if (gdal::is_ascii_grid(input)) return "asc";
  return is_picture_or_raster(input) ? "raster" : "text";
}

std::optional<std::string> profile_of(const Image& header) {
  const ColourSpace space = declared_colour_space(header);
  const std::optional<Cicp>& cicp = header.metadata.cicp;
  if (cicp && (space.hdr || !space.icc.empty()))
    return fmt::format("CICP primaries {}, transfer {}", cicp->primaries_code, cicp->transfer_code);
  if (header.metadata.icc.empty()) return space.icc.empty() ? std::nullopt : std::optional("primaries or gamma");
  const ProfileHandle profile = open_profile(header.metadata.icc);
  return profile ? description_of(profile) : "damaged";
}

std::string_view model_of(const Image& header) {
  if (header.colour.model == ColourModel::Cmyk) return "cmyk";
  if (header.colour.model == ColourModel::Lab) return "lab";
  return header.layout().has_colour() ? "rgb" : "gray";
}

SelectedPath selection_of(const Item& item, const Job& job) {
  return item.member ? SelectedPath{item.name} : split_input(item.name, job.call);
}

}  // namespace

bool holds_array(const Item& item, const Job& job) try {
  if (selection_of(item, job).part) return true;
  const std::optional<ImageFormat> named = format_by_name(item);
  if (named && named != ImageFormat::Tiff && named != ImageFormat::Npy && named != ImageFormat::Raw) return false;
  if (!item.member && job.buffer_at(item.name)) return true;
  Input input = open_item(item, job.call);
  if (container_format_of(input)) return true;
  if (looks_like_tiff(input.peek(4))) return is_raster(std::move(input));
  return !input.at_end() && !looks_like_picture(input) && !refusal_by_signature(input.peek(sniffed_bytes));
} catch (const Error& error) {
  if (error.kind() != ErrorKind::Job) throw;
  return false;
}

std::optional<Json> describe_container(const Item& item, bool check, const Job& job) {
  if (selection_of(item, job).part || (!item.member && job.buffer_at(item.name))) return std::nullopt;
  Input input = open_item(item, job.call);
  const std::optional<ContainerFormat> format = container_format_of(input);
  if (!format) return std::nullopt;
  Json facts{{"format", format_of_array(input)}, {"arrays", Json::array()}};
  const auto add = [&](const ContainedArray& entry, const std::function<Array()>& open) {
    if (check) with_context(entry.name, open);
    facts["arrays"].push_back({{"name", entry.name},
                               {"shape", entry.dtype ? Json(entry.shape) : Json()},
                               {"dtype", entry.dtype ? Json(name_of(*entry.dtype)) : Json()}});
  };
  with_context(item.name, [&] { visit_container(std::move(input), *format, add); });
  return facts;
}

DescribedArray describe_array(const Item& item, const text::TableOptions& table, const Job& job) {
  const auto [path, part] = selection_of(item, job);
  std::optional<AnnotatedArray> array = item.member ? std::nullopt : job.buffer_at(path);
  if (array && part) array = bands_of(*array, parse_bands(part));
  std::string format = "buffer";
  std::vector<std::string> columns;
  if (!array) {
    Input input = part ? job.call.open(path) : open_item(item, job.call);
    format = format_of_array(input);
    ArrayFile file = open_array_file(std::move(input), {part, table});
    for (const std::string& warning : file.warnings) job.log.notice(warning);
    if (file.table) columns = file.table->names;
    array = std::move(file.array);
  }
  const ArrayInfo& info = array->info();
  Json facts{{"format", format}, {"shape", info.shape}, {"dtype", name_of(info.dtype)}};
  const bool has_bands = format == "tif" || format == "asc" || format == "raster";
  if (has_bands) {
    facts.update({{"width", info.shape.at(1)}, {"height", info.shape[0]}, {"channels", info.bands()}});
    facts["georeferenced"] = info.geo.is_placed();
  }
  if (info.nodata)
    facts["nodata"] = std::isfinite(*info.nodata) ? Json(*info.nodata) : Json(fmt::format("{}", *info.nodata));
  if (!columns.empty()) facts["columns"] = columns;
  const bool is_by_band = has_bands || (info.bands() >= 1 && info.bands() <= 4);
  return {*array, std::move(facts), is_by_band ? info.bands() : 1};
}

Json facts_of(const Image& header) {
  const PixelLayout layout = header.layout();
  const auto [width, height] = upright_size(header);
  return {{"format", name_in(image_formats, header.format)},
          {"width", width},
          {"height", height},
          {"channels", layout.channels},
          {"depth", static_cast<int>(layout.depth)},
          {"model", model_of(header)},
          {"frames", header.frames},
          {"profile", or_null(profile_of(header))},
          {"date", or_null(date_taken(header.metadata))},
          {"has_position", has_position(header.metadata)}};
}

}  // namespace gpuc::info
