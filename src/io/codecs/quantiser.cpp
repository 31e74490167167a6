// Chooses a palette for a picture that has too many colours. The cluster with the most squared error is split until
// there are enough, and k-means then refines them. Pixels are mapped with Floyd and Steinberg's error diffusion.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "io/codecs/palette.hpp"

namespace gpuc {
namespace {

// Red, green and blue, premultiplied, and alpha, each from 0 to 255.
using Shade [[gnu::vector_size(4 * sizeof(float))]] = float;

float sum_of(Shade shade) { return shade[0] + shade[1] + shade[2] + shade[3]; }
float squared_distance(Shade a, Shade b) { return sum_of((a - b) * (a - b)); }

Shade shade_of(const IndexedPixels::Colour& colour) {
  const auto [red, green, blue, alpha] = colour;
  Shade shade = Shade{static_cast<float>(red), static_cast<float>(green), static_cast<float>(blue)} *
                (static_cast<float>(alpha) / 255);
  shade[3] = alpha;
  return shade;
}

IndexedPixels::Colour colour_of(Shade shade) {
  const auto level = [](float value) {
    return static_cast<std::uint8_t>(std::lround(std::clamp(value, 0.0F, 255.0F)));
  };
  const Shade straight = shade * (shade[3] > 0 ? 255 / shade[3] : 0);
  return {level(straight[0]), level(straight[1]), level(straight[2]), level(shade[3])};
}

// A cluster holds colours of one of these classes only. `Opacities` is their number.
enum Opacity : std::size_t { Transparent, Translucent, Opaque, Opacities };

// A picture's pixels as shades.
class ShadeSource {
 public:
  // With too few colours for each opacity to have one, alpha is all or nothing.
  ShadeSource(const Array& pixels, std::size_t colours)
      : layout(layout_of(pixels)), bytes_(pixels.bytes()), rounds_alpha_(colours < Opacities) {}

  IndexedPixels::Colour colour(std::size_t pixel) const {
    const std::uint8_t* samples = &bytes_[pixel * layout.channels];
    std::uint8_t alpha = layout.has_alpha() ? samples[3] : 0xff;
    if (rounds_alpha_) alpha = alpha < 0x80 ? 0 : 0xff;
    return alpha == 0 ? IndexedPixels::Colour{} : IndexedPixels::Colour{samples[0], samples[1], samples[2], alpha};
  }

  static Opacity opacity_of(const IndexedPixels::Colour& colour) {
    return colour[3] == 0xff ? Opaque : colour[3] == 0 ? Transparent : Translucent;
  }

  PixelLayout layout;

 private:
  ByteView bytes_;
  bool rounds_alpha_;
};

// The mean of some pixels that are nearly alike.
struct Sample {
  Shade shade{};
  float weight = 0;
  Opacity opacity = Opaque;
  std::uint8_t cluster = 0;
};

// Of a large picture it takes one pixel in several, and the first of each opacity. Colours that agree in the bits of
// `mask` share a sample. It stops once there are `most`.
std::vector<Sample> samples_of(const ShadeSource& source, std::uint32_t mask, std::size_t most) {
  constexpr std::size_t enough_pixels = 1 << 19;
  const std::size_t count = source.layout.width * source.layout.height;
  std::size_t step = ceil_div(count, enough_pixels);
  while (std::gcd(step, source.layout.width) > 1) ++step;

  std::vector<Sample> samples;
  std::unordered_map<std::uint64_t, std::size_t> places;
  std::array<bool, Opacities> has_seen{};
  for (std::size_t pixel = 0, next = 0; pixel < count && samples.size() < most; ++pixel) {
    const IndexedPixels::Colour colour = source.colour(pixel);
    const Opacity opacity = ShadeSource::opacity_of(colour);
    const bool is_due = pixel == next;
    if (is_due) next += step;
    if (std::exchange(has_seen.at(opacity), true) && !is_due) continue;
    const std::uint64_t cell = (std::bit_cast<std::uint32_t>(colour) & mask) | std::uint64_t{opacity} << 32;
    const auto [place, is_new] = places.try_emplace(cell, samples.size());
    if (is_new) samples.push_back({.opacity = opacity});
    Sample& sample = samples[place->second];
    sample.shade += (shade_of(colour) - sample.shade) / ++sample.weight;
  }
  return samples;
}

// A picture of few colours gets a palette with fine steps, so its samples must be fine too.
std::vector<Sample> samples_of(const ShadeSource& source) {
  constexpr std::size_t many = 20'000;
  for (const std::uint32_t mask : {0xffffffff, 0xfefefefe}) {
    if (std::vector<Sample> samples = samples_of(source, mask, many); samples.size() < many) return samples;
  }
  return samples_of(source, 0xfcfcfcfc, SIZE_MAX);
}

struct Cluster {
  explicit Cluster(std::span<Sample> samples) : members(samples) {
    float weight = 0;
    for (const Sample& sample : members) {
      weight += sample.weight;
      mean += (sample.shade - mean) * (sample.weight / weight);
    }
    for (const Sample& sample : members) errors += (sample.shade - mean) * (sample.shade - mean) * sample.weight;
  }

  // Along the axis in which it varies most. Nothing if its members are alike.
  std::optional<std::pair<Cluster, Cluster>> halves() const {
    int axis = 0;
    for (int i = 1; i < 4; ++i) axis = errors[i] > errors[axis] ? i : axis;
    const auto upper = std::ranges::partition(members, [&](const Sample& s) { return s.shade[axis] <= mean[axis]; });
    if (upper.empty() || upper.size() == members.size()) return std::nullopt;
    return std::pair(Cluster(members.first(members.size() - upper.size())), Cluster(members.last(upper.size())));
  }

  std::span<Sample> members;
  Shade mean{};
  Shade errors{};  // Squared, in each channel.
};

struct PaletteEntry {
  Shade shade;
  Opacity opacity;
};

std::vector<PaletteEntry> split_into_clusters(std::vector<Sample>& samples, std::size_t most) {
  std::ranges::sort(samples, {}, &Sample::opacity);
  std::vector<Cluster> clusters;
  for (const Opacity opacity : {Transparent, Translucent, Opaque}) {
    const auto own = std::ranges::equal_range(samples, opacity, {}, &Sample::opacity);
    if (!own.empty()) clusters.emplace_back(std::span(own));
  }
  while (clusters.size() < most) {
    Cluster& worst = *std::ranges::max_element(clusters, {}, [](const Cluster& each) { return sum_of(each.errors); });
    if (sum_of(worst.errors) == 0) break;
    const auto halves = worst.halves();
    worst.errors = Shade{};
    if (!halves) continue;
    worst = halves->first;
    clusters.push_back(halves->second);
  }
  std::vector<PaletteEntry> entries;
  for (const Cluster& cluster : clusters) {
    for (Sample& sample : cluster.members) sample.cluster = narrow<std::uint8_t>(entries.size());
    entries.push_back({cluster.mean, cluster.members[0].opacity});
  }
  return entries;
}

// Finds the nearest entry of the same opacity. Entries are in order of their channels' sum, which bounds the distance.
class NearestEntry {
 public:
  explicit NearestEntry(std::span<const PaletteEntry> entries) : entries_(entries) {
    for (std::size_t i = 0; i < entries.size(); ++i)
      sorted_.at(entries[i].opacity).push_back({entries[i].shade, sum_of(entries[i].shade), narrow<std::uint8_t>(i)});
    for (std::vector<Place>& places : sorted_) std::ranges::sort(places, {}, &Place::sum);
  }

  // A good guess makes it quicker.
  std::uint8_t to(Shade shade, Opacity opacity, std::uint8_t guess) const {
    const std::vector<Place>& places = sorted_[opacity];
    std::uint8_t best = entries_[guess].opacity == opacity ? guess : places[0].number;
    float least = squared_distance(shade, entries_[best].shade);
    const float sum = sum_of(shade);
    const float channels_that_vary = opacity == Translucent ? 4 : 3;
    const auto is_worth_going_on = [&](const Place& place) {
      if ((place.sum - sum) * (place.sum - sum) >= channels_that_vary * least) return false;
      const float distance = squared_distance(shade, place.shade);
      if (distance < least) std::tie(least, best) = std::pair(distance, place.number);
      return true;
    };
    const auto middle = std::ranges::lower_bound(places, sum, {}, &Place::sum);
    std::ignore = std::find_if_not(middle, places.end(), is_worth_going_on);
    std::ignore = std::find_if_not(std::make_reverse_iterator(middle), places.rend(), is_worth_going_on);
    return best;
  }

 private:
  struct Place {
    Shade shade;
    float sum;
    std::uint8_t number;
  };

  std::span<const PaletteEntry> entries_;
  std::array<std::vector<Place>, Opacities> sorted_;
};

void refine(std::vector<PaletteEntry>& entries, std::vector<Sample>& samples) {
  constexpr int rounds = 10;
  for (int round = 0; round < rounds; ++round) {
    const NearestEntry nearest(entries);
    std::vector<Sample> means(entries.size());
    for (Sample& sample : samples) {
      sample.cluster = nearest.to(sample.shade, sample.opacity, sample.cluster);
      Sample& mean = means[sample.cluster];
      mean.weight += sample.weight;
      mean.shade += (sample.shade - mean.shade) * (sample.weight / mean.weight);
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (means[i].weight > 0) entries[i].shade = means[i].shade;
    }
  }
}

// What of a pixel's error its neighbours take on. Passing on all of it would add more noise than it hides banding.
// A tiny error would only speckle a flat area, and a large one would bleed into the next.
Shade error_to_pass_on(Shade error) {
  constexpr float share = 0.75F;
  constexpr float least_squared = 2;
  constexpr float most = 32;
  const float squared = sum_of(error * error);
  if (squared < least_squared) return Shade{};
  return error * (squared > most * most ? share * most / std::sqrt(squared) : share);
}

// Rows run in alternate directions, so that the pattern does not lean.
Array map_to_palette(const ShadeSource& source, std::span<const PaletteEntry> entries, bool dither) {
  const auto [width, height, channels, depth] = source.layout;
  const NearestEntry nearest(entries);
  Array indices(DType::U8, {height, width});
  struct Error {
    Shade shade{};
  };
  std::vector<Error> own(width + 2);
  std::uint8_t index = 0;
  for (std::size_t y = 0; y < height; ++y) {
    std::vector<Error> below(width + 2);
    const MutableBytes row = indices.row(y);
    const bool forwards = y % 2 == 0;
    for (std::size_t i = 0; i < width; ++i) {
      const std::size_t x = forwards ? i : width - 1 - i;
      const IndexedPixels::Colour colour = source.colour(y * width + x);
      const Opacity opacity = ShadeSource::opacity_of(colour);
      Shade wanted = shade_of(colour) + own[x + 1].shade;
      if (opacity != Translucent) wanted[3] = colour[3];
      row[x] = index = nearest.to(wanted, opacity, index);
      if (!dither || opacity == Transparent) continue;
      const Shade sixteenth = error_to_pass_on(wanted - entries[index].shade) / 16;
      own[forwards ? x + 2 : x].shade += 7 * sixteenth;
      below[forwards ? x : x + 2].shade += 3 * sixteenth;
      below[x + 1].shade += 5 * sixteenth;
      below[forwards ? x + 2 : x].shade += sixteenth;
    }
    own = std::move(below);
  }
  return indices;
}

}  // namespace

IndexedPixels reduce_colours(const Array& pixels, std::size_t most, bool dither) {
  if (std::optional<IndexedPixels> exact = exact_palette(pixels, most)) return *std::move(exact);
  const ShadeSource source(pixels, most);
  std::vector<Sample> samples = samples_of(source);
  std::vector<PaletteEntry> entries = split_into_clusters(samples, most);
  refine(entries, samples);

  IndexedPixels chosen;
  for (PaletteEntry& entry : entries) entry.shade = shade_of(chosen.palette.emplace_back(colour_of(entry.shade)));
  chosen.indices = map_to_palette(source, entries, dither);
  // That drops entries that are alike or unused, and sorts the rest.
  return exact_palette(chosen.expand(4, {}), most).value();
}

}  // namespace gpuc
