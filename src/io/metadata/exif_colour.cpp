#include "io/metadata/exif_colour.hpp"

#include <algorithm>

namespace gpuc {
namespace {

constexpr std::uint32_t srgb_code = 1;
constexpr std::uint32_t adobe_rgb_code = 2;  // No standard has it, but some cameras write it.

// DCF's "option file" is Adobe RGB.
bool is_option_file(const Exif& exif) {
  const auto index = exif.interoperability.find(exif_tag::interoperability_index);
  return index != exif.interoperability.end() && starts_with(index->second.value, "R03");
}

// One table for all channels, or one for each, with an entry for every level.
std::optional<ToneCurves> transfer_functions(const Exif& exif) {
  const std::vector<double> entries = exif.numbers(exif.main, exif_tag::transfer_function);
  const bool is_shared = entries.size() % 3 != 0;
  const std::size_t length = is_shared ? entries.size() : entries.size() / 3;
  if (length < 2) return std::nullopt;
  ToneCurves curves;
  for (std::size_t channel = 0; channel < curves.size(); ++channel) {
    const std::span table = std::span(entries).subspan(is_shared ? 0 : channel * length, length);
    if (!std::ranges::is_sorted(table) || table.front() < 0 || table.back() > 65535 || table.back() == table.front())
      return std::nullopt;
    ToneCurve given;
    for (const double entry : table) given.table.push_back(static_cast<float>(entry / 65535));
    curves.at(channel) = ToneCurve::tabulate([&](double x) { return given.evaluate(x); });
  }
  return curves;
}

}  // namespace

Colorimetry colorimetry_of(const Exif& exif) {
  const std::optional<std::uint32_t> code = exif.integer(exif.photo, exif_tag::colour_space);
  if (code == srgb_code) return {};
  if (code == adobe_rgb_code || is_option_file(exif))
    return {{{0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}, d65}, for_each_channel({563 / 256.0})};

  std::vector<double> points = exif.numbers(exif.main, exif_tag::primaries);
  std::vector<double> white = exif.numbers(exif.main, exif_tag::white_point);
  if (white.empty()) white = {d65.x, d65.y};
  points.insert(points.end(), white.begin(), white.end());
  const std::vector<double> gammas = exif.numbers(exif.photo, exif_tag::gamma);
  const double gamma = gammas.empty() ? 0 : gammas[0];
  Colorimetry numbers = Colorimetry::with_gamma(Primaries::from(points), {gamma, gamma, gamma});
  if (const std::optional<ToneCurves> tables = transfer_functions(exif)) numbers.curves = tables;
  return numbers;
}

void declare_srgb(Exif& exif) {
  if (exif.photo.contains(exif_tag::colour_space)) exif.set_integer(exif.photo, exif_tag::colour_space, srgb_code);
  if (is_option_file(exif)) exif.interoperability.clear();
  exif.photo.erase(exif_tag::gamma);
  for (const std::uint16_t tag : {exif_tag::transfer_function, exif_tag::white_point, exif_tag::primaries})
    exif.main.erase(tag);
}

}  // namespace gpuc
