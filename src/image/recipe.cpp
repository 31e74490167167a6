#include "image/recipe.hpp"

#include <algorithm>
#include <charconv>

namespace gpuc::image {
namespace {

constexpr std::array<Named<Depth>, 3> depths{{{"8", Depth::U8}, {"16", Depth::U16}, {"32", Depth::F32}}};
constexpr std::array<Named<AxisOrder>, 2> axis_orders{
    {{"hwc", AxisOrder::ChannelsLast}, {"chw", AxisOrder::ChannelsFirst}}};
constexpr std::array<Named<DType>, 2> normalised_types{{{"f32", DType::F32}, {"f16", DType::F16}}};
constexpr std::array<Named<std::string_view>, 7> colour_names{{{"white", "ffffff"},
                                                               {"black", "000000"},
                                                               {"grey", "808080"},
                                                               {"gray", "808080"},
                                                               {"red", "ff0000"},
                                                               {"green", "008000"},
                                                               {"blue", "0000ff"}}};

Background parse_background(std::string_view text) {
  const std::string lower = lower_case(trim(text));
  if (lower == "transparent" || lower == "none") return {.is_transparent = true};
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
      fail_usage("expected #RRGGBB, R,G,B or a name such as white, black or transparent, not '{}'", text);
    colour.at(i) = level / (is_hex && hex.size() == 3 ? 15.0 : 255.0);
  }
  return {colour};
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
    : format(choice_setting("format", names_of_writable_formats() + "; may be a list", image_formats, "F", true)),
      depth(choice_setting("depth", "Bits in a sample; 32 is linear float", depths)),
      channels(integer_setting("channels", "1 is grey, 2 grey with alpha, 3 RGB and 4 RGBA", {1, 4, 3})),
      background(
          {"background", Parameter::Kind::Text, "COLOUR", "For --pad, and what alpha is flattened onto; default white"},
          {}, parse_background),
      quality(integer_setting("quality", "Default 90, or 60 for AVIF; a JPEG that is not resized keeps its quality",
                              {1, 100, EncodeOptions::default_quality})),
      subsampling(choice_setting("subsampling", "JPEG, AVIF and Y4M; default the input's own, else 420", subsamplings)),
      compression(integer_setting("compression", "PNG and TIFF; default 1", {0, 9, EncodeOptions().compression})),
      lossless(switch_setting("lossless", "Write lossless WebP, AVIF or JPEG XL")),
      effort(integer_setting("effort", "WebP, AVIF and JPEG XL: more is slower and smaller", {0, 9, 0})),
      optimize(switch_setting("optimize", "JPEG with Huffman tables made for the picture")),
      progressive(switch_setting("progressive", "JPEG in several scans, which implies --optimize")),
      colours(integer_setting("colors", "PNG and GIF: a palette of at most so many", {2, 256, 256})),
      no_dither(switch_setting("no-dither", "Give each pixel the palette's nearest colour")),
      metadata(choice_setting("metadata",
                              "all, no-gps, copyright or none; default no-gps, or all when replacing the input",
                              metadata_policies, "WHICH")),
      srgb(switch_setting("srgb", "Convert to sRGB, whatever the profile")),
      layout(choice_setting("layout", ".npy: channels last (default) or first", axis_orders)),
      normalize({"normalize",
                 Parameter::Kind::Text,
                 "HOW",
                 ".npy: unit, imagenet or MEAN:STD, giving floats",
                 {"unit", "imagenet"}},
                {}, Normalisation::parse),
      dtype(choice_setting("dtype", "Of normalised values; default f32", normalised_types)) {}

std::vector<Parameter*> OutputSettings::parameters() {
  return {&format,   &depth,       &channels, &background, &quality,  &subsampling, &compression, &lossless,  &effort,
          &optimize, &progressive, &colours,  &no_dither,  &metadata, &srgb,        &layout,      &normalize, &dtype};
}

void OutputSettings::require_held_by(ImageFormat wanted, ErrorKind kind) const {
  const Codec& traits = codec_of(wanted);
  if (!traits.encode)
    throw Error(kind, fmt::format("{} is read but not written; choose another format, such as png", traits.title));
  if (depth.given_as_flag() && !depth_for(wanted)) {
    throw Error(kind,
                fmt::format("{} holds a --depth of {}, not {}", traits.title, listed(traits.depths), depth.texts()[0]));
  }
  if (channels.given_as_flag() && !channels_for(wanted)) {
    if (has_palette_in(wanted))
      throw Error(kind, fmt::format("--colors makes a colour palette, so it cannot go with --channels {}", *channels));
    throw Error(kind, fmt::format("{} holds {} --channels, not {}", traits.title, listed(traits.channels), *channels));
  }
}

void OutputSettings::require_honoured_by(const std::set<ImageFormat>& formats) const {
  using enum ImageFormat;
  std::vector<std::string> titles;
  titles.reserve(formats.size());
  for (const ImageFormat each : formats) titles.emplace_back(codec_of(each).title);
  const auto require = [&](const Parameter& option, bool is_honoured, std::string_view users) {
    if (option.given_as_flag() && !is_honoured && !formats.empty())
      fail_usage("--{} is for {}, and the output is {}", option.description().name, users, join(titles, " and "));
  };
  const auto has_any = [&](std::initializer_list<ImageFormat> users) {
    return std::ranges::any_of(users, [&](ImageFormat each) { return formats.contains(each); });
  };
  const bool is_lossy = !encode_options(1).lossless;
  const bool has_lossy_webp = formats.contains(WebP) && is_lossy;
  const auto holds_alpha = [](ImageFormat each) { return std::ranges::count(codec_of(each).channels, 4U) > 0; };
  require(lossless, formats != std::set{Jpeg} && formats != std::set{Gif} && formats != std::set{Y4m},
          "WebP, AVIF and JPEG XL");
  require(quality, has_any({Jpeg}) || (is_lossy && has_any({WebP, Avif, Jxl})),
          "JPEG, and for WebP, AVIF and JPEG XL without --lossless");
  require(subsampling,
          has_any({Jpeg, Y4m}) || (is_lossy && has_any({Avif})) ||
              (has_lossy_webp && *subsampling == Subsampling::Quartered),
          "JPEG, lossy AVIF and Y4M");
  require(compression, has_any({Png, Tiff}), "PNG and TIFF");
  require(effort, has_any({WebP, Avif, Jxl}), "WebP, AVIF and JPEG XL");
  require(optimize, has_any({Jpeg}), "JPEG");
  require(progressive, has_any({Jpeg}), "JPEG");
  require(colours, has_any({Png, Gif}), "PNG and GIF");
  require(no_dither, has_any({Gif}) || (has_any({Png}) && colours.given()), "GIF, and for PNG with --colors");
  if (background.given_as_flag() && background->is_transparent && !formats.empty() &&
      std::ranges::none_of(formats, holds_alpha))
    fail_usage("--background transparent needs a format with alpha, and the output is {}", join(titles, " and "));
  if (colours.given_as_flag() && depth.given_as_flag() && *depth != Depth::U8)
    fail_usage("--colors makes a palette of 8-bit colours, so it cannot go with --depth {}", depth.texts()[0]);
  require(layout, formats.contains(Npy), ".npy");
  require(normalize, formats.contains(Npy), ".npy");
  if (dtype.given_as_flag() && !normalize.given())
    fail_usage("--dtype goes with --normalize, such as --normalize unit");
}

std::optional<Depth> OutputSettings::depth_for(ImageFormat wanted) const {
  if (has_palette_in(wanted)) return Depth::U8;
  return std::ranges::count(codec_of(wanted).depths, *depth) > 0 ? depth.chosen() : std::nullopt;
}

std::optional<std::size_t> OutputSettings::channels_for(ImageFormat wanted) const {
  const auto count = narrow<std::size_t>(*channels);
  const bool is_held =
      std::ranges::count(codec_of(wanted).channels, count) > 0 && (count >= 3 || !has_palette_in(wanted));
  return channels.given() && is_held ? std::optional(count) : std::nullopt;
}

EncodeOptions OutputSettings::encode_options(std::size_t threads) const {
  const bool flag_overrides_preset = quality.given_as_flag() && !lossless.given_as_flag();
  return {.quality = quality.chosen(),
          .subsampling = subsampling.chosen(),
          .compression = *compression,
          .lossless = *lossless && !flag_overrides_preset,
          .threads = threads,
          .effort = effort.chosen(),
          .optimize = *optimize,
          .progressive = *progressive,
          .colours = colours.given() ? std::optional(narrow<std::size_t>(*colours)) : std::nullopt,
          .dither = !*no_dither,
          .finds_palette = !depth.given() && !channels.given() && *compression > 0};
}

Recipe::Recipe()
    : range({"range", Parameter::Kind::Text, "A:B", "Take these stored values for black and white"}, {},
            SampleRange::parse),
      operations(make_operations()) {
  std::ranges::sort(operations, {}, [](const auto& operation) { return operation->traits().order; });
}

std::vector<Parameter*> Recipe::operation_parameters() {
  std::vector<Parameter*> all{&range};
  for (const auto& operation : operations) std::ranges::copy(operation->parameters(), std::back_inserter(all));
  return all;
}

std::vector<Parameter*> Recipe::parameters() {
  std::vector<Parameter*> all = operation_parameters();
  std::ranges::copy(output.parameters(), std::back_inserter(all));
  return all;
}

void Recipe::copy_settings(Recipe& other) { image::copy_settings(other.parameters(), parameters()); }

Parameter& Recipe::parameter(std::string_view name) {
  const std::vector<Parameter*> all = parameters();
  return **std::ranges::find(all, name,
                             [](const Parameter* one) -> std::string_view { return one->description().name; });
}

void Recipe::shrink_to_fit(const Size& largest) {
  Recipe fitting;
  Parameter& resize = fitting.parameter("resize");
  resize.set(fmt::format("{}x{}>", largest[X], largest[Y]));
  for (auto& operation : fitting.operations) {
    if (std::ranges::count(operation->parameters(), &resize) > 0) operations.push_back(std::move(operation));
  }
}

void Recipe::plan(Plan& plan) const {
  for (const auto& operation : operations) operation->declare(plan.facts);
  for (const auto& operation : operations) operation->plan(plan);
  plan.add_backdrop();
}

std::optional<std::string> Recipe::needs_vulkan() const {
  for (const auto& operation : operations) {
    if (std::optional<std::string> name = operation->needs_vulkan()) return name;
  }
  return std::nullopt;
}

}  // namespace gpuc::image
