#pragma once

#include <string>
#include <vector>

#include "image/profile.hpp"
#include "image/program.hpp"
#include "io/metadata/reframing.hpp"

namespace gpuc::image {

/// How the values that flow between steps relate to light. The primaries are the picture's own in all three.
enum class Encoding {
  Linear,
  Srgb,     ///< Through the sRGB curve.
  Profile,  ///< Through the curve of the picture's profile, as its integer samples are.
};

struct Background {
  Triple colour{1, 1, 1};  ///< In sRGB. Alpha is flattened onto it even if it is transparent.
  bool is_transparent = false;

  bool is_grey() const { return colour[0] == colour[1] && colour[1] == colour[2]; }
};

/// Builds the Program for one picture. Operations add to it in turn; it tracks what the values mean, and converts
/// between them. One thread uses it, and finish() consumes it.
class Plan {
 public:
  /// What operations may ask, and tell one another.
  struct Facts {
    int orientation = 1;     ///< EXIF's code for how the picture is still to be turned.
    bool unbounded = false;  ///< Floats in and out: values may leave 0..1.
    bool linear_filters = true;
    bool interpolates = true;  ///< Otherwise, each pixel of a resampled picture is a copy of the nearest.
    bool coloured = false;
    std::size_t max_pixels = 0;
    ImageFormat format = ImageFormat::Raw;      ///< Of the result.
    bool prefers_even_sides = false;            ///< Video encoders refuse odd ones if chroma is subsampled.
    std::optional<Background> background = {};  ///< If one was given.
    Gravity gravity = {};
    std::vector<std::string> warnings = {};
  };

  /// `stored` is the encoding of the source's samples.
  Plan(const PixelLayout& input, WorkingSpace space, Encoding stored, Facts known);

  const Size& size() const { return program_.passes.back().size; }
  const WorkingSpace& space() const { return space_; }
  Encoding stored() const { return stored_; }
  /// The stored one, unless that is linear.
  Encoding perceptual_encoding() const { return stored_ == Encoding::Linear ? Encoding::Srgb : stored_; }
  Encoding encoding() const { return encoding_; }
  bool has_alpha() const { return program_.input.has_alpha() || has_gained_alpha_; }

  /// Where the result lies in the source, so far.
  Reframing reframing() const;

  /// Whether any operation depended on what the colours mean.
  bool reads_colour() const { return reads_colour_; }

  /// Throws if a result of that size would be over the limit, or too large for its format.
  void require_allowed(const Size& result) const;

  /// For a side that an operation has worked out, and that the user did not give.
  std::size_t preferred_side(std::size_t side) const {
    return facts.prefers_even_sides && side > 1 ? side / 2 * 2 : side;
  }

  /// Changes the view of the source. Only before any step or filter.
  void reframe(const std::function<void(View&)>& change);

  /// Notes that the next filters scale the view to `scaled`, and keep only a part of that.
  void note_resize(const Size& scaled, const Rect& kept) { resize_ = {scaled, kept}; }

  /// Places the picture at `origin` on a larger canvas. The pixels around it repeat its edges, until a step fills them.
  void extend(const Size& canvas, const Size& origin);
  /// For a step that makes an opaque picture partly transparent.
  void gain_alpha() { has_gained_alpha_ = true; }
  /// The same, until add_backdrop() flattens it onto this. The operations in between do not change that colour.
  void gain_alpha_over(const Background& backdrop);
  void add_backdrop();

  /// An sRGB colour in the picture's primaries.
  Triple in_own_space(Triple srgb, Encoding encoding) const;

  /// Puts steps before all others, to turn the source's samples into those that the plan was told of.
  void prepend(const std::vector<StepPointer>& steps);

  /// Adds a step that takes straight alpha and values in one encoding, and gives them in another.
  void add(StepPointer step, Encoding takes, Encoding gives);

  /// The same for a step that depends on the picture's statistics, and keeps the encoding. No step before it may depend
  /// on a pixel's place.
  void add(Analysis analysis, Encoding encoding);

  /// Adds a gather that keeps each pixel in its place. It takes and gives straight alpha, and values in that encoding.
  void add(GatherPointer gather, Encoding encoding);

  /// That in which filter() and warp() mix pixels.
  Encoding mixing_encoding() const { return facts.linear_filters ? Encoding::Linear : stored_; }

  /// Resamples the view by a gather that keeps its scale. If the facts let it interpolate, it gets its pixels as a
  /// filter would. Only once, and before any filter.
  void warp(GatherPointer gather);

  /// Resamples or blurs, with premultiplied alpha, and in linear light unless the facts say otherwise.
  void filter(std::vector<Filter> filters);

  /// Filters the stored values, and then runs a step that also sees the pixel from before. It gets both
  /// premultiplied, and gives straight alpha.
  void add_after_blur(std::vector<Filter> filters, StepPointer step);

  struct Target {
    PixelLayout layout;
    Encoding encoding;
    bool to_srgb = false;
    Triple background{1, 1, 1};  ///< In sRGB.
  };
  Program finish(const Target& target) &&;

  Facts facts;

 private:
  void append(StepPointer step) { program_.passes.back().steps.push_back(std::move(step)); }
  void append(Filter filter);
  void append(GatherPointer gather);
  void start_mixing();
  void finish_mixing();
  void convert(Encoding wanted);
  void clip();

  Program program_;
  WorkingSpace space_;
  Encoding stored_;
  Encoding encoding_;
  bool reads_colour_ = false;
  bool has_gained_alpha_ = false;
  std::optional<Background> backdrop_;
  std::optional<Gather::Footprint> warp_;
  std::optional<std::pair<Size, Rect>> resize_;
  std::optional<Rect> on_canvas_;  ///< Where extend() has placed the picture.
};

}  // namespace gpuc::image
