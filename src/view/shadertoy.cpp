#include "view/shadertoy.hpp"

#include "base/cancellation.hpp"
#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::view {
namespace {

constexpr std::size_t workgroup_side = 8;

struct FrameConstants {
  std::array<float, 4> mouse;
  std::array<float, 4> date;
  std::array<float, 3> resolution;
  float time;
  float delta;
  std::int32_t frame;
  std::uint32_t first_row;
  std::uint32_t rows;
};

// Lines that other hosts of such shaders need, and that would clash with ours.
bool is_for_another_host(std::string_view line) {
  line = trim(line);
  if (line.starts_with("#version") || line.starts_with("#!")) return true;
  if (line.starts_with("#extension")) return line.find("GL_OES_") != std::string_view::npos;
  return line.starts_with("uniform ") && line.find(" i") != std::string_view::npos &&
         std::ranges::any_of(std::array{"iResolution", "iTime", "iFrame", "iMouse", "iDate", "iChannel", "iSampleRate"},
                             [&](const char* name) { return line.find(name) != std::string_view::npos; });
}

}  // namespace

Kernel compile_shadertoy(const Context& gpu, ShaderSource source) {
  const std::string own = normalise_text(source.text);
  if (own.find("mainImage") == std::string::npos && own.find("#include") == std::string::npos)
    fail("{}: expected a function void mainImage(out vec4 colour, in vec2 pixel)", source.name);

  source.text = "#version 460\n#include \"view/shadertoy.glsl\"\n#line 1\n";
  for (const std::string_view line : split(own, '\n'))
    source.text.append(is_for_another_host(line) ? "" : line) += '\n';
  source.text +=
      "void main() { vec4 gpuc_colour; mainImage(gpuc_colour, gpuc_frag_coord.xy); gpuc_store(gpuc_colour); }\n";
  source.zeroes_variables = true;
  return gpu.compile(source, {.defines = {{"gl_FragCoord", "gpuc_frag_coord"}}});
}

Renderer::Renderer(Context gpu, const Channels& channels, std::stop_token stop)
    : gpu_(std::move(gpu)), channels_(upload_channels(gpu_, channels)), stop_(std::move(stop)) {}

Pixels Renderer::render(const Kernel& shader, const Frame& frame) {
  constexpr std::size_t first_pixels = 32 * kibibyte;
  const std::size_t strip_pixels = workgroup_side * frame.width;
  const std::size_t room = std::min(gpu_.memory_budget() / 2, 64 * mebibyte) / sizeof(std::uint32_t);
  if (room < strip_pixels) fail("a picture {} wide needs more device memory than there is room for", frame.width);
  if (std::exchange(paced_width_, frame.width) != frame.width)
    pace_.emplace(first_pixels / strip_pixels, room / strip_pixels);

  const Pixels picture({frame.width, frame.height, 3});
  pace_->cover(ceil_div(frame.height, workgroup_side), [&](std::size_t first_strip, std::size_t strips) {
    throw_if_cancelled(stop_);
    const std::size_t first_row = first_strip * workgroup_side;
    const std::size_t rows = std::min(strips * workgroup_side, frame.height - first_row);
    const FrameConstants push{frame.mouse,
                              frame.date,
                              {static_cast<float>(frame.width), static_cast<float>(frame.height), 1},
                              static_cast<float>(frame.time),
                              static_cast<float>(frame.delta),
                              static_cast<std::int32_t>(frame.number),
                              narrow<std::uint32_t>(first_row),
                              narrow<std::uint32_t>(rows)};
    const Tensor band = gpu_.tensor<std::uint32_t>({rows, frame.width});
    gpu_.dispatch(shader, {band, channels_},
                  {.groups = Extent(ceil_div(frame.width, workgroup_side), strips), .push = push});
    band.read_with([&](std::size_t offset, ByteView rgba) {
      std::uint8_t* rgb = &picture.bytes()[3 * (first_row * frame.width + offset / 4)];
      for (std::size_t i = 0; i < rgba.size(); i += 4, rgb += 3) std::memcpy(rgb, &rgba[i], 3);
    });
  });
  return picture;
}

}  // namespace gpuc::view
