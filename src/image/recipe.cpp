#include "image/recipe.hpp"

#include <algorithm>
#include <charconv>

namespace gpuc::image {
namespace {

constexpr std::array<Named<Depth>, 3> depths{{{"8", Depth::U8}, {"16", Depth::U16}, {"32", Depth::F32}}};
constexpr std::array<Named<Subsampling>, 3> subsamplings{
    {{"444", Subsampling::Full}, {"422", Subsampling::Halved}, {"420", Subsampling::Quartered}}};
constexpr std::array<Named<std::string_view>, 7> colour_names{{{"white", "ffffff"},
                                                               {"black", "000000"},
                                                               {"grey", "808080"},
                                                               {"gray", "808080"},
                                                               {"red", "ff0000"},
                                                               {"green", "008000"},
                                                               {"blue", "0000ff"}}};

Triple parse_colour(std::string_view text) {
  const std::string lower = lower_case(trim(text));
  const std::vector<std::string_view> decimals = split(lower, ',');
  const std::string_view hex =
      value_named(colour_names, lower).value_or(std::string_view(lower).substr(lower.starts_with('#') ? 1 : 0));
  const bool is_hex = decimals.size() == 1 && (hex.size() == 3 || hex.size() == 6);
  Triple colour{};
  for (std::size_t i = 0; i < colour.size(); ++i) {
    const std::string_view digits = is_hex                 ? hex.substr(i * hex.size() / 3, hex.size() / 3)
                                    : decimals.size() == 3 ? trim(decimals[i])
                                                           : "";
    std::uint8_t level = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), level, is_hex ? 16 : 10);
    if (error != std::errc() || end != digits.end())
      fail_usage("expected #RRGGBB, R,G,B or a name such as white or black, not '{}'", text);
    colour.at(i) = level / (is_hex && hex.size() == 3 ? 15.0 : 255.0);
  }
  return colour;
}

template <class T>
std::string listed(const std::vector<T>& values) {
  std::vector<std::string> numbers;
  numbers.reserve(values.size());
  for (const T value : values) numbers.push_back(std::to_string(static_cast<int>(value)));
  return join(numbers, " or ");
}

}  // namespace

OutputSettings::OutputSettings()
    : format(choice_setting("format", "png, jpg, tif, webp, pnm, pam, bmp, tga, hdr, npy or raw", image_formats, "F")),
      depth(choice_setting("depth", "Bits in a sample; 32 is linear float", depths)),
      channels(integer_setting("channels", "Grey, with alpha, RGB, with alpha", {1, 4, 3})),
      background({"background", Parameter::Kind::Text, "COLOUR", "What alpha is flattened onto; default white"},
                 {1, 1, 1}, parse_colour),
      quality(integer_setting("quality", "JPEG and WebP; default a JPEG input's own, else 90",
                              {1, 100, EncodeOptions::default_quality})),
      subsampling(choice_setting("subsampling", "JPEG; default a JPEG input's own, else 420", subsamplings)),
      compression(integer_setting("compression", "PNG and TIFF; default 1", {0, 9, EncodeOptions().compression})),
      lossless(switch_setting("lossless", "Write lossless WebP")),
      metadata(choice_setting("metadata", "What to keep; default all", metadata_policies, "WHICH")),
      srgb(switch_setting("srgb", "Convert to sRGB, whatever the profile")) {}

std::vector<Parameter*> OutputSettings::parameters() {
  return {&format, &depth, &channels, &background, &quality, &subsampling, &compression, &lossless, &metadata, &srgb};
}

void OutputSettings::require_held_by(ImageFormat wanted, ErrorKind kind) const {
  const FormatTraits& traits = traits_of(wanted);
  if (!traits.encode)
    throw Error(kind, fmt::format("{} is read but not written; choose another format, such as png", traits.title));
  if (depth.given() && std::ranges::count(traits.depths, *depth) == 0) {
    throw Error(kind,
                fmt::format("{} holds a --depth of {}, not {}", traits.title, listed(traits.depths), *depth.given()));
  }
  if (channels.given() && std::ranges::count(traits.channels, narrow<std::size_t>(*channels)) == 0) {
    throw Error(kind, fmt::format("{} holds {} --channels, not {}", traits.title, listed(traits.channels), *channels));
  }
}

EncodeOptions OutputSettings::encode_options(std::size_t threads) const {
  return {quality.chosen(), subsampling.chosen(), *compression, *lossless, threads};
}

Recipe::Recipe() : operations(make_operations()) {
  std::ranges::sort(operations, {}, [](const auto& operation) { return operation->traits().order; });
}

std::vector<Parameter*> Recipe::operation_parameters() const {
  std::vector<Parameter*> all;
  for (const auto& operation : operations) std::ranges::copy(operation->parameters(), std::back_inserter(all));
  return all;
}

std::vector<Parameter*> Recipe::parameters() {
  std::vector<Parameter*> all = operation_parameters();
  std::ranges::copy(output.parameters(), std::back_inserter(all));
  return all;
}

std::optional<std::string> Recipe::needs_vulkan() const {
  for (const auto& operation : operations) {
    if (std::optional<std::string> name = operation->needs_vulkan()) return name;
  }
  return std::nullopt;
}

}  // namespace gpuc::image
