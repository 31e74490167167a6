#include "image/plan.hpp"

#include "base/fail.hpp"
#include "image/conversions.hpp"
#include "io/codecs/formats.hpp"

namespace gpuc::image {

Plan::Plan(const PixelLayout& input, WorkingSpace space, Encoding stored, Facts known)
    : facts(std::move(known)),
      program_{input, View({input.width, input.height}), {Pass{{input.width, input.height}}}, input},
      space_(std::move(space)),
      stored_(stored),
      encoding_(stored) {}

void Plan::require_allowed(const Size& result) const {
  if (result[X] * result[Y] > facts.max_pixels) {
    fail("the result would be {}x{}, over the limit of {} pixels; --max-pixels raises it", result[X], result[Y],
         facts.max_pixels);
  }
  require_sides_held_by(facts.format, result[X], result[Y]);
}

void Plan::reframe(const std::function<void(View&)>& change) {
  change(program_.view);
  program_.passes.front().size = program_.view.size();
}

Reframing Plan::reframing() const {
  const View& view = program_.view;
  Size source{program_.input.width, program_.input.height};
  if (view.transposed()) std::swap(source[X], source[Y]);
  const Rect cropped = view.source_of({{0, 0}, view.size()});
  const Gather::Footprint warp = warp_.value_or(Gather::Footprint{view.size(), view.size()});
  const Size& unscaled_size = warp.output_size;
  const auto [scaled, kept] = resize_.value_or(std::pair(unscaled_size, Rect{{0, 0}, unscaled_size}));
  const auto ratio = [](std::size_t a, std::size_t b) { return static_cast<double>(a) / static_cast<double>(b); };
  Reframing frame{.size = size(), .turned = view.is_turned() || warp_, .transposed = view.transposed()};
  for (const Axis axis : {X, Y}) {
    frame.scale.at(axis) = ratio(scaled.at(axis), unscaled_size.at(axis));
    frame.kept.at(axis) = ratio(unscaled_size.at(axis), source.at(axis)) * ratio(kept.size.at(axis), scaled.at(axis));
    frame.offset.at(axis) =
        static_cast<double>(cropped.origin.at(axis)) * frame.scale.at(axis) + static_cast<double>(kept.origin.at(axis));
  }
  const Affine unscaled{{0, ratio(unscaled_size[X], scaled[X]), 0, 0, 0, ratio(unscaled_size[Y], scaled[Y])}};
  const Affine uncut = Affine::translation(static_cast<double>(kept.origin[X]), static_cast<double>(kept.origin[Y]));
  frame.to_source = view.to_source().after(warp.to_input).after(unscaled).after(uncut);
  if (!on_canvas_) return frame;
  const std::array margin{static_cast<double>(on_canvas_->origin[X]), static_cast<double>(on_canvas_->origin[Y])};
  frame.to_source = frame.to_source.after(Affine::translation(-margin[X], -margin[Y]));
  frame.padded = true;
  for (const Axis axis : {X, Y}) {
    frame.offset.at(axis) -= margin.at(axis);
    frame.kept.at(axis) *= ratio(size().at(axis), on_canvas_->size.at(axis));
  }
  return frame;
}

void Plan::extend(const Size& canvas, const Size& origin) {
  on_canvas_ = {origin, size()};
  for (const Axis axis : {X, Y}) {
    const std::size_t length = size().at(axis);
    if (canvas.at(axis) == length) continue;
    Filter filter{.axis = axis, .input_length = length, .weights = {1}};
    for (std::size_t i = 0; i < canvas.at(axis); ++i) {
      const std::size_t nearest = std::clamp(i, origin.at(axis), origin.at(axis) + length - 1) - origin.at(axis);
      filter.taps.push_back({narrow<std::int32_t>(nearest), 1, 0});
    }
    append(std::move(filter));
  }
}

void Plan::gain_alpha_over(const Background& backdrop) {
  gain_alpha();
  backdrop_ = backdrop;
}

void Plan::add_backdrop() {
  if (!backdrop_) return;
  if (facts.interpolates) convert(mixing_encoding());
  append(conversion::flatten(in_own_space(backdrop_->colour, encoding_)));
  facts.coloured |= !backdrop_->is_grey();
  has_gained_alpha_ = false;
}

void Plan::prepend(const std::vector<StepPointer>& steps) {
  std::vector<StepPointer>& first = program_.passes.front().steps;
  first.insert(first.begin(), steps.begin(), steps.end());
}

void Plan::add(StepPointer step, Encoding takes, Encoding gives) {
  reads_colour_ = true;
  convert(takes);
  append(std::move(step));
  encoding_ = gives;
}

void Plan::add(Analysis analysis, Encoding encoding) {
  const StepPointer placeholder = analysis.step_for(analysis.measure({}, {}));
  add(placeholder, encoding, encoding);
  program_.adaptive.push_back({placeholder, std::move(analysis), reframing().to_source});
}

void Plan::add(GatherPointer gather, Encoding encoding) {
  reads_colour_ |= encoding != stored_;
  convert(encoding);
  append(std::move(gather));
}

void Plan::warp(GatherPointer gather) {
  warp_ = gather->footprint();
  if (facts.interpolates) start_mixing();
  append(std::move(gather));
  if (facts.interpolates) finish_mixing();
}

void Plan::start_mixing() {
  reads_colour_ |= facts.linear_filters;
  convert(mixing_encoding());
  if (has_alpha()) append(conversion::premultiply());
}

void Plan::finish_mixing() {
  if (has_alpha()) append(conversion::unpremultiply());
  clip();
}

void Plan::filter(std::vector<Filter> filters) {
  if (filters.empty()) return;
  // Copying pixels mixes nothing, so it needs no conversion that might round them.
  const bool mixes = std::ranges::any_of(filters, [](const Filter& f) { return f.most_taps() > 1; });
  if (mixes) start_mixing();
  for (Filter& filter : filters) {
    append(std::move(filter));
    if (!facts.linear_filters && stored_ != Encoding::Linear)
      clip();  // As Pillow does, holding integers between passes.
  }
  if (mixes) finish_mixing();
}

void Plan::add_after_blur(std::vector<Filter> filters, StepPointer step) {
  convert(stored_);
  clip();
  append(conversion::premultiply());
  const std::size_t unblurred = program_.passes.size() - 1;
  for (Filter& filter : filters) append(std::move(filter));
  append(std::move(step));
  program_.passes.back().second_input = unblurred;
  clip();
}

Program Plan::finish(const Target& target) && {
  if (target.to_srgb && (space_.to_srgb || space_.curves)) {
    convert(Encoding::Linear);
    if (space_.to_srgb) append(conversion::transform(*space_.to_srgb));
    space_ = {};
  }
  if (has_alpha() && !target.layout.has_alpha()) {
    convert(target.encoding);
    clip();
    append(conversion::flatten(in_own_space(target.background, encoding_)));
  }
  if (facts.coloured && !target.layout.has_colour()) {
    convert(Encoding::Linear);
    append(conversion::transform({space_.luminance, space_.luminance, space_.luminance}));
  }
  convert(target.encoding);
  program_.output = target.layout;
  return std::move(program_);
}

void Plan::append(Filter filter) {
  Size size = this->size();
  size.at(filter.axis) = filter.taps.size();
  program_.passes.push_back({size, std::move(filter)});
}

void Plan::append(GatherPointer gather) {
  program_.passes.push_back({.size = gather->footprint().output_size, .gather = std::move(gather)});
}

void Plan::convert(Encoding wanted) {
  const auto actual = [&](Encoding e) { return e == Encoding::Profile && !space_.curves ? Encoding::Srgb : e; };
  const Encoding from = actual(std::exchange(encoding_, wanted));
  const Encoding to = actual(wanted);
  if (from == to) return;
  if (from == Encoding::Srgb) append(conversion::decode_srgb());
  if (from == Encoding::Profile) append(conversion::decode_profile(*space_.curves));
  if (to == Encoding::Srgb) append(conversion::encode_srgb());
  if (to == Encoding::Profile) append(conversion::encode_profile(*space_.curves));
}

void Plan::clip() { append(facts.unbounded ? conversion::clip_alpha() : conversion::clip()); }

Triple Plan::in_own_space(Triple srgb, Encoding encoding) const {
  const Rgba<double> linear{srgb_to_linear(srgb[0]), srgb_to_linear(srgb[1]), srgb_to_linear(srgb[2]), 1};
  const Matrix3 from_srgb = inverse_of(space_.to_srgb.value_or(diagonal({1, 1, 1})));
  Triple own{};
  for (std::size_t i = 0; i < own.size(); ++i) {
    const double value = to_unit(dot(from_srgb.at(i), linear));
    const bool profiled = encoding == Encoding::Profile && space_.curves;
    own.at(i) = encoding == Encoding::Linear ? value
                : profiled                   ? space_.curves->at(i).invert(value)
                                             : linear_to_srgb(value);
  }
  return own;
}

}  // namespace gpuc::image
