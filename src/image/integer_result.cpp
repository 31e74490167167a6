#include "image/integer_result.hpp"

#include <algorithm>

#include "io/codecs/integer_samples.hpp"
#include "io/codecs/reader.hpp"

namespace gpuc::image {
namespace {

// For each of the result's columns or rows, the one of the view that it copies.
std::vector<std::ptrdiff_t> places_in_view(const Program& program, Axis axis) {
  std::vector<std::ptrdiff_t> places(program.passes.back().size.at(axis));
  for (std::size_t i = 0; i < places.size(); ++i) {
    auto place = narrow<std::ptrdiff_t>(i);
    for (auto pass = program.passes.rbegin(); pass->filter; ++pass) {
      if (pass->filter->axis == axis) place = pass->filter->taps.at(narrow<std::size_t>(place)).first;
    }
    places[i] = place;
  }
  return places;
}

}  // namespace

bool only_moves_pixels(const Program& program) {
  return program.input.channels == program.output.channels && std::ranges::all_of(program.passes, [](const Pass& pass) {
           return pass.steps.empty() && !pass.gather && pass.taps() == 1;
         });
}

Array integer_result(const Program& program, const Array& source, const Array& rendered) {
  return only_moves_pixels(program) ? moved_samples(program, source) : integers_from(rendered, source.dtype());
}

Array moved_samples(const Program& program, const Array& source) {
  PixelLayout layout = program.output;
  layout.channels = source.shape().size() == 2 ? 1 : source.shape()[2];
  Array result(source.dtype(), shape_of(layout));
  const auto pixel_size = narrow<std::ptrdiff_t>(layout.channels * size_of(source.dtype()));
  const View::Strides strides =
      program.view.strides({{0, 0}, program.view.size()}, {{0, 0}, {program.input.width, program.input.height}});
  const std::vector<std::ptrdiff_t> columns = places_in_view(program, X);
  std::uint8_t* out = result.bytes().data();
  for (const std::ptrdiff_t y : places_in_view(program, Y)) {
    for (const std::ptrdiff_t x : columns) {
      const std::ptrdiff_t pixel = strides.first + y * strides.down + x * strides.across;
      out = std::copy_n(source.bytes().data() + pixel * pixel_size, pixel_size, out);
    }
  }
  return result;
}

}  // namespace gpuc::image
