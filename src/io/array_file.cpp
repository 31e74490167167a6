#include "io/array_file.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "array/views.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/array_reader.hpp"
#include "io/codecs/alpha.hpp"
#include "io/codecs/integer_samples.hpp"
#include "io/codecs/libtiff.hpp"
#include "io/codecs/reader.hpp"
#include "io/codecs/tiff_reader.hpp"
#include "io/container.hpp"
#include "io/gdal/ascii_grid.hpp"
#include "io/gdal/reader.hpp"
#include "io/npy.hpp"
#include "io/sidecars.hpp"

namespace gpuc {
namespace {

// Undoes what a decoder does to make colours: the palette, the stretch to full scale, and alpha from a key colour.
Array stored_values_of(Image& image) {
  if (image.indexed) return image.indexed->indices;
  if (image.has_key_colour) image.pixels = without_alpha(image.pixels, {});
  with_samples(image.pixels, [&]<class Sample>(std::span<Sample> samples) {
    if (!std::integral<Sample> || image.maximum.value_or(full_scale<Sample>) == full_scale<Sample>) return;
    for (Sample& sample : samples)
      sample = static_cast<Sample>(std::round(sample * *image.maximum / full_scale<Sample>));
  });
  return stored_samples(image);
}

ArrayFile open_picture(Input input) {
  const std::string name = input.name();
  Image image = read_image(std::move(input));
  for (std::string& warning : image.warnings) warning = fmt::format("{}: {}", name, warning);
  if (image.indexed) image.omissions.emplace_back("its palette");
  if (!image.colour.icc.empty()) image.omissions.emplace_back("its colour profile");
  if (!image.metadata.exif.empty() || !image.metadata.xmp.empty()) image.omissions.emplace_back("its metadata");
  return {AnnotatedArray(stored_values_of(image)), std::move(image.warnings), std::move(image.omissions)};
}

bool has_sidecars(const Input& input) { return input.path() && !sidecars_of(*input.path()).empty(); }

gdal::Location location_of(const Input& input, const RandomAccess& file) {
  return input.path() ? gdal::Location(*input.path()) : gdal::Location::copy_of(file);
}

ArrayFile with_bands(ArrayFile file, const std::vector<std::size_t>& bands) {
  if (bands.empty()) return file;
  note_unread_bands(file, bands, file.array.info().bands());
  file.array = bands_of(file.array, bands);
  file.colours = BandColours::Unknown;
  return file;
}

ArrayFile open_plain_tiff(RandomAccess bytes, const std::string& name, const std::vector<std::size_t>& bands) {
  if (bands.size() == 1) return open_tiff_array(std::move(bytes), name, bands[0]);
  return with_bands(open_tiff_array(std::move(bytes), name, {}), bands);
}

ArrayFile open_tiff(Input& input, const ArrayFileOptions& options) {
  const std::vector<std::size_t> bands = parse_bands(options.part);
  RandomAccess bytes = input.take_random_access();
  std::optional<TiffFile> tiff(std::in_place, bytes);
  const bool has_raster_tags = std::ranges::any_of(gdal::tiff_tags, [&](std::uint16_t tag) { return tiff->has(tag); });
  const TiffFile::Contents contents = tiff->count_contents();
  tiff.reset();
  const bool needs_gdal = has_raster_tags || contents.mask || has_sidecars(input);
  ArrayFile file = needs_gdal ? gdal::open_raster(location_of(input, bytes), input.name(), bands, options.overview)
                              : open_plain_tiff(std::move(bytes), input.name(), bands);
  if (contents.pages > 1) {
    // GDAL gives the first page every overview in the file, and the first mask.
    file.overview_widths.clear();
    if (file.array.info().mask && !contents.mask && contents.has_later_mask)
      fail("GDAL would apply a later page's mask to the first page; copy the first out with gdal_translate -mask none");
    file.warnings.push_back(fmt::format("{}: it has {} pages; only the first is used", input.name(), contents.pages));
    file.omissions.push_back(fmt::format("{} of its {} pages", contents.pages - 1, contents.pages));
  }
  return file;
}

// Formats that only GDAL reads. Those that have no signature are known by their extension, or by a .hdr beside them.
bool is_gdal_format(Input& input) {
  using namespace std::string_view_literals;
  const std::string start = lower_case(text_of(input.peek(256)));
  const std::string_view text = trim(std::string_view(start).substr(start.starts_with("\xef\xbb\xbf") ? 3 : 0));
  if (text.starts_with('<') && text.find("<vrtdataset") != std::string_view::npos) return true;
  for (const std::string_view signature :
       {"cdf\1"sv, "cdf\2"sv, "cdf\5"sv, "\0\0\0\x0cjp "sv, "\xff\x6f\xff\x71"sv, "ehfa_header_tag"sv}) {
    if (start.starts_with(signature)) return true;
  }
  if (!input.path()) return false;
  constexpr std::array extensions{"nc", "nc4", "hgt", "bil", "bip", "bsq", "flt", "vrt"};
  const std::string extension = extension_of(input.name());
  const bool may_be_envi = extension == "img" || extension == "dat" || extension.empty();
  std::error_code ignored;
  return std::ranges::count(extensions, extension) > 0 ||
         (may_be_envi &&
          std::filesystem::exists(std::filesystem::path(*input.path()).replace_extension("hdr"), ignored));
}

// A picture that a world file or the like makes into a raster, in a format that GDAL reads too.
bool is_picture_with_sidecars(Input& input) {
  const auto is_start = [&](std::string_view signature) { return starts_with(input.peek(4), signature); };
  return std::ranges::any_of(std::array{"\x89PNG", "\xff\xd8", "RIFF", "BM", "GIF8", "P5", "P6"}, is_start) &&
         looks_like_picture(input) && has_sidecars(input);
}

ArrayFile open_text(Input input, const ArrayFileOptions& options) {
  ParsedArray parsed = read_array(input, options.table, options.part);
  const bool has_columns = options.part && !parsed.table;
  ArrayFile file{AnnotatedArray(std::move(parsed.array)), std::move(parsed.warnings), {}, std::move(parsed.table)};
  if (has_columns) file.omissions.emplace_back("its headings and its other columns");
  return file;
}

ArrayFile open_by_content(Input input, const ArrayFileOptions& options) {
  if (looks_like_tiff(input.peek(4))) return open_tiff(input, options);
  if (looks_like_npy(input))
    return with_bands({AnnotatedArray(open_npy_data(input, read_npy_header(input)))}, parse_bands(options.part));
  if (const std::optional<ContainerFormat> format = container_format_of(input))
    return open_contained_array(std::move(input), *format, options.part);
  if (gdal::is_ascii_grid(input)) return gdal::open_ascii_grid(input, parse_bands(options.part));
  if (is_gdal_format(input) || is_picture_with_sidecars(input))
    return gdal::open_raster(location_of(input, input.take_random_access()), input.name(), parse_bands(options.part),
                             options.overview);
  const bool is_picture = looks_like_picture(input);
  ArrayFile file = is_picture ? with_bands(open_picture(std::move(input)), parse_bands(options.part))
                              : open_text(std::move(input), options);
  file.is_held_whole = true;
  return file;
}

}  // namespace

ArrayFile open_array_file(Input input, const ArrayFileOptions& options) {
  ArrayFile file = with_context(std::string(input.name()), [&] { return open_by_content(std::move(input), options); });
  file.is_held_whole |= file.array.values().is_on_host();
  return file;
}

bool is_picture_or_raster(Input& input) {
  return !looks_like_npy(input) && (looks_like_picture(input) || gdal::is_ascii_grid(input) || is_gdal_format(input));
}

std::vector<std::size_t> parse_bands(const std::optional<std::string>& part) {
  if (!part) return {};
  const std::optional<std::vector<std::size_t>> bands = parse_counts(*part, ',');
  if (!bands) fail("':{}' names no bands; give their numbers, as in :4 or :4,3,2", *part);
  return *bands;
}

void note_unread_bands(ArrayFile& file, std::span<const std::size_t> taken, std::size_t bands) {
  const std::size_t count = std::set(taken.begin(), taken.end()).size();
  if (count < bands) file.omissions.push_back(fmt::format("{} of its {} bands", bands - count, bands));
}

}  // namespace gpuc
