// Lays another picture, such as a logo, over the result.

#include <charconv>
#include <deque>
#include <mutex>

#include "image/process.hpp"
#include "io/codecs/reader.hpp"

namespace gpuc::image {
namespace {

using Offset = std::array<std::ptrdiff_t, 2>;

struct Placement {
  Gravity gravity{{Gravity::Anchor::End, Gravity::Anchor::End}};
  Offset margin{};  // Inwards, from the sides that the gravity names.

  static Placement parse(std::string_view text) {
    const std::size_t sign = std::min(text.find_first_of("+-"), text.size());
    Placement placement{sign == 0 ? Gravity{{Gravity::Anchor::Start, Gravity::Anchor::Start}}
                                  : Gravity::parse(text.substr(0, sign))};
    std::string_view rest = text.substr(sign);
    for (std::size_t axis = 0; sign < text.size() && axis < 2; ++axis) {
      std::uint32_t pixels = 0;
      const bool is_signed = rest.starts_with('+') || rest.starts_with('-');
      const auto [end, error] = std::from_chars(rest.begin() + (is_signed ? 1 : 0), rest.end(), pixels);
      if (!is_signed || error != std::errc() || pixels > max_picture_side || (axis == 1 && end != rest.end()))
        fail_usage("expected a compass point and perhaps +X+Y, such as southeast+20+20, not '{}'", text);
      placement.margin.at(axis) = rest[0] == '-' ? -std::ptrdiff_t{pixels} : std::ptrdiff_t{pixels};
      rest = {end, rest.end()};
    }
    return placement;
  }

  Offset origin_of(const Size& part, const Size& whole) const {
    Offset origin{};
    for (const Axis axis : {X, Y}) {
      const std::ptrdiff_t room = narrow<std::ptrdiff_t>(whole.at(axis)) - narrow<std::ptrdiff_t>(part.at(axis));
      const bool runs_back = gravity.anchors.at(axis) == Gravity::Anchor::End;
      origin.at(axis) = gravity.offset(axis, room) + (runs_back ? -margin.at(axis) : margin.at(axis));
    }
    return origin;
  }
};

struct OverlayWidth {
  double value = 0;
  bool is_percentage = false;

  static OverlayWidth parse(std::string_view text) {
    const bool is_percentage = text.ends_with('%');
    const double value = parse_number(text.substr(0, text.size() - (is_percentage ? 1 : 0))).value_or(0);
    const bool is_in_range = value > 0 && value <= max_picture_side;
    if (!is_in_range || (!is_percentage && value != std::floor(value)))
      fail_usage("expected a share of the width, such as 15%, or a width in pixels, not '{}'", text);
    return {value, is_percentage};
  }
};

// To upright RGBA floats of linear light, in sRGB's primaries. Colours beyond those are kept.
Array as_light(Image image, const std::optional<Size>& size) {
  Recipe recipe;
  if (size) recipe.parameter("resize").set(fmt::format("{}x{}!", (*size)[X], (*size)[Y]));
  recipe.output.depth.set("32");
  recipe.output.channels.set("4");
  return process_on_cpu(std::move(image), recipe, ImageFormat::Npy).pixels;
}

// As overlay.glsl reads them.
std::vector<std::uint32_t> words_for(const Array& light, const std::optional<Matrix3>& to_srgb) {
  const Matrix3 from_srgb = inverse_of(to_srgb.value_or(diagonal({1, 1, 1})));
  const auto level = [](float value) { return static_cast<std::uint32_t>(std::lround(to_unit(value) * 0xffff)); };
  std::vector<std::uint32_t> words;
  words.reserve(2 * light.size_bytes() / sizeof(Rgba<float>));
  for (const Rgba<float>& pixel : view_as<Rgba<float>>(light.bytes())) {
    const auto channel = [&](std::size_t i) {
      return pixel.a > 0 ? level(linear_to_srgb(dot(from_srgb.at(i), pixel))) : 0;
    };
    words.push_back(channel(0) | channel(1) << 16);
    words.push_back(channel(2) | level(pixel.a) << 16);
  }
  return words;
}

using Words = std::shared_ptr<const std::vector<std::uint32_t>>;

StepPointer blend_step(const Words& words, const Offset& origin, const Size& size, double opacity) {
  const auto cpu_path = [=]<class Real>(const Run<Real>& run) {
    // Before the origin, the differences wrap round.
    const std::size_t y = run.position[Y] - static_cast<std::size_t>(origin[Y]);
    for (std::size_t i = 0; y < size[Y] && i < run.pixels.size(); ++i) {
      const std::size_t x = run.position[X] + i - static_cast<std::size_t>(origin[X]);
      if (x >= size[X]) continue;
      const auto value = [&](std::size_t channel) {
        return static_cast<Real>((*words)[2 * (y * size[X] + x) + channel / 2] >> channel % 2 * 16 & 0xffff) / 0xffff;
      };
      Rgba<Real>& under = run.pixels[i];
      const Real front = value(3) * Real(opacity);
      const Real back = under.a * (1 - front);
      const auto mix = [&](std::size_t channel, Real own) {
        return (srgb_to_linear(value(channel)) * front + own * back) / (front + back);
      };
      if (front > 0) under = {mix(0, under.r), mix(1, under.g), mix(2, under.b), front + back};
    }
  };
  Step::Shader shader = Step::shader_in("overlay", "overlay", parameters_of(opacity, as_words(origin), as_words(size)));
  shader.data = words;
  return make_step(std::move(shader), cpu_path);
}

class Overlay final : public Operation {
 public:
  Overlay() : Operation({.order = 90}) {}

  std::vector<Parameter*> parameters() override { return {&file_, &placement_, &width_, &opacity_}; }

  void prepare(const ReadFile& read) override {
    for (const Parameter* option : parameters()) {
      if (option->given_as_flag() && !file_.given()) fail_usage("--{} goes with --overlay", option->description().name);
    }
    if (!file_.given()) return;
    EncodedImage file = ImageReader(Input::of_bytes(to_bytes(bytes_of(read(*file_))), *file_), {}).next().value();
    with_context(*file_, [&] {
      require_small_enough(file.size());
      Image image = file.decode({});
      has_colour_ = image.layout().has_colour();
      light_ = as_light(std::move(image), std::nullopt);
    });
  }

  void plan(Plan& plan) const override {
    if (!file_.given() || *opacity_ == 0) return;
    const Size size = size_on(plan.size());
    plan.facts.coloured |= has_colour_;
    plan.add(
        blend_step(words_at(size, plan.space().to_srgb), placement_->origin_of(size, plan.size()), size, *opacity_),
        Encoding::Linear, Encoding::Linear);
  }

 private:
  struct Prepared {
    Size size;
    std::optional<Matrix3> to_srgb;
    std::once_flag made;
    Words words;
  };

  static void require_small_enough(const Size& size) {
    if (size[X] * size[Y] > max_overlay_pixels)
      fail("the overlay is {}x{}, over the limit of {} pixels", size[X], size[Y], max_overlay_pixels);
  }

  Size own_size() const { return {layout_of(light_).width, layout_of(light_).height}; }

  Size size_on(const Size& picture) const {
    if (!width_.given()) return own_size();
    const auto whole = [](double side) {
      return static_cast<std::size_t>(std::clamp(std::round(side), 1.0, double{max_picture_side}));
    };
    const std::size_t width =
        whole(width_->value * (width_->is_percentage ? static_cast<double>(picture[X]) / 100 : 1));
    const Size size{width, whole(static_cast<double>(width * own_size()[Y]) / static_cast<double>(own_size()[X]))};
    require_small_enough(size);
    return size;
  }

  // The pictures of a batch mostly share a few sizes and colour spaces, so the latest are kept.
  Words words_at(const Size& size, const std::optional<Matrix3>& to_srgb) const {
    constexpr std::size_t most_kept_pixels = 8'000'000;
    std::unique_lock lock(mutex_);
    auto known =
        std::ranges::find_if(prepared_, [&](const auto& one) { return one->size == size && one->to_srgb == to_srgb; });
    if (known == prepared_.end()) {
      kept_pixels_ += size[X] * size[Y];
      for (; kept_pixels_ > most_kept_pixels && prepared_.size() > 1; prepared_.pop_front())
        kept_pixels_ -= prepared_.front()->size[X] * prepared_.front()->size[Y];
      known = prepared_.insert(prepared_.end(), std::make_shared<Prepared>());
      (*known)->size = size;
      (*known)->to_srgb = to_srgb;
    }
    const std::shared_ptr<Prepared> entry = *known;
    lock.unlock();
    std::call_once(entry->made, [&] {
      const Array light = size == own_size() ? light_ : as_light({.pixels = light_, .format = ImageFormat::Npy}, size);
      entry->words = std::make_shared<const std::vector<std::uint32_t>>(words_for(light, to_srgb));
    });
    return entry->words;
  }

  Setting<std::string> file_ =
      text_setting({"overlay", Parameter::Kind::Path, "FILE", "Lay this picture over the result"});
  Setting<Placement> placement_{{"overlay-at", Parameter::Kind::Text, "G+X+Y",
                                 "Its side or corner, and its margins; default southeast", Gravity::names()},
                                {},
                                Placement::parse};
  Setting<OverlayWidth> width_{
      {"overlay-size", Parameter::Kind::Text, "N%|W", "Its width; default its own"}, {}, OverlayWidth::parse};
  Setting<double> opacity_ = number_setting("overlay-opacity", "Default 1", {0, 1, 1});

  Array light_;
  bool has_colour_ = false;
  mutable std::mutex mutex_;
  mutable std::deque<std::shared_ptr<Prepared>> prepared_;
  mutable std::size_t kept_pixels_ = 0;
};

}  // namespace

std::unique_ptr<Operation> make_overlay() { return std::make_unique<Overlay>(); }

}  // namespace gpuc::image
