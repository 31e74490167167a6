#include "image/model_input.hpp"

#include <cmath>

#include "array/convert.hpp"
#include "array/element.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/image.hpp"

namespace gpuc::image {
namespace {

// Sets each element to `convert(sample, channel)`.
template <class Sample, class Element, class Convert>
void rearrange(std::span<const Sample> samples, std::size_t channels, AxisOrder order, std::span<Element> elements,
               const Convert& convert) {
  const std::size_t area = samples.size() / channels;
  const bool is_planar = order == AxisOrder::ChannelsFirst;
  const std::size_t step = is_planar ? 1 : channels;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const Sample* from = &samples[channel];
    Element* to = &elements[is_planar ? channel * area : channel];
    for (std::size_t i = 0; i < area; ++i) to[i * step] = convert(from[i * channels], channel);
  }
}

template <class Sample, class Element>
void normalise(std::span<const Sample> samples, std::size_t channels, AxisOrder order, const Normalisation& how,
               std::span<Element> elements) {
  const auto value_of = [&](Sample sample, std::size_t channel) {
    const float unit = static_cast<float>(sample) / static_cast<float>(full_scale<Sample>);
    return Element((unit - how.means[channel % how.means.size()]) / how.deviations[channel % how.deviations.size()]);
  };
  if constexpr (sizeof(Sample) == 1) {
    std::vector<Element> table;
    table.reserve(256 * channels);
    for (std::size_t i = 0; i < 256 * channels; ++i) table.push_back(value_of(static_cast<Sample>(i), i / 256));
    rearrange(samples, channels, order, elements,
              [&](Sample sample, std::size_t channel) { return table[256 * channel + sample]; });
  } else {
    rearrange(samples, channels, order, elements, value_of);
  }
}

}  // namespace

Normalisation Normalisation::parse(std::string_view text) {
  if (text == "unit") return {};
  if (text == "imagenet") return {{0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}};
  const std::vector<std::string_view> halves = split(text, ':');
  const auto numbers_in = [&](std::string_view half, bool must_be_positive) {
    std::vector<float> numbers;
    for (const std::string_view part : split(half, ',')) {
      const auto number = static_cast<float>(parse_number(trim(part)).value_or(NAN));
      if (halves.size() != 2 || !std::isfinite(number) || (must_be_positive && number <= 0))
        fail_usage("expected unit, imagenet, or MEAN:STD such as 0.5:0.5 or 0.48,0.46,0.41:0.27,0.26,0.28, not '{}'",
                   text);
      numbers.push_back(number);
    }
    return numbers;
  };
  return {numbers_in(halves.front(), false), numbers_in(halves.back(), true)};
}

Array ModelInput::from(const Array& pixels) const {
  if (order == AxisOrder::ChannelsLast && !normalisation) return pixels;
  const Shape& shape = pixels.shape();
  const std::size_t channels = shape.at(2);
  Array result(normalisation ? dtype : pixels.dtype(),
               order == AxisOrder::ChannelsFirst ? Shape{channels, shape[0], shape[1]} : shape);
  if (!normalisation) {
    with_element(pixels.dtype(), [&]<class Element>(Element) {
      rearrange(view_as<Element>(pixels.bytes()), channels, order, mutable_view_as<Element>(result.bytes()),
                [](Element sample, std::size_t) { return sample; });
    });
    return result;
  }
  for (const std::size_t count : {normalisation->means.size(), normalisation->deviations.size()}) {
    if (count != 1 && count != channels)
      fail("--normalize is for {0} channels, and it has {1}; add --channels {0}", count, channels);
  }
  with_samples(pixels, [&]<class Sample>(std::span<Sample> samples) {
    if (dtype == DType::F32) normalise<Sample>(samples, channels, order, *normalisation, result.values<float>());
    if (dtype == DType::F16)
      normalise<Sample>(samples, channels, order, *normalisation, mutable_view_as<Half>(result.bytes()));
  });
  return result;
}

}  // namespace gpuc::image
