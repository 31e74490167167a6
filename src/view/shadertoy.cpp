#include "view/shadertoy.hpp"

#include <cctype>

#include "base/cancellation.hpp"
#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "gpu/loop_check.hpp"

namespace gpuc::view {
namespace {

constexpr std::size_t workgroup_side = 8;
constexpr std::uint32_t own_buffers = 2;

Define frag_coord() { return {"gl_FragCoord", "gpuc_frag_coord"}; }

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

// Whether a type comes before one of its uses, as in "float fma(".
bool defines_function(std::string_view text, std::string_view name) {
  const auto is_word = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::string_view before = trim(text.substr(0, at));
    std::size_t start = before.size();
    while (start > 0 && is_word(before[start - 1])) --start;
    const std::string_view word = before.substr(start);
    const bool is_type = word == "void" || word == "bool" || word == "float" || word.ends_with("int") ||
                         word.find("vec") <= 1 || word.starts_with("mat");
    if (is_type && !is_word(text[at - 1]) && trim(text.substr(at + name.size())).starts_with('(')) return true;
  }
  return false;
}

// WebGL 2 lacks these built-in functions, so a shader may have its own.
std::string macros_for_own_functions(std::string_view text) {
  constexpr std::string_view names =
      "fma frexp ldexp bitCount findLSB findMSB bitfieldExtract bitfieldInsert bitfieldReverse uaddCarry usubBorrow "
      "umulExtended imulExtended packUnorm4x8 packSnorm4x8 unpackUnorm4x8 unpackSnorm4x8 noise1 noise2 noise3 noise4 "
      "barrier textureGather";
  std::string macros;
  for (const std::string_view name : split(names, ' ')) {
    if (defines_function(text, name)) macros += fmt::format("#define {0} gpuc_own_{0}\n", name);
  }
  return macros;
}

ShaderSource as_compute_shader(ShaderSource source) {
  const std::string own = normalise_text(source.text);
  if (own.find("mainImage") == std::string::npos && own.find("#include") == std::string::npos)
    fail("{}: expected a function void mainImage(out vec4 colour, in vec2 pixel)", source.name);

  source.text = "#version 460\n#include \"view/shadertoy.glsl\"\n" + macros_for_own_functions(own) + "#line 1\n";
  for (const std::string_view line : split(own, '\n'))
    source.text.append(is_for_another_host(line) ? "" : line) += '\n';
  source.text +=
      "void main() { vec4 gpuc_colour; mainImage(gpuc_colour, gpuc_frag_coord.xy); gpuc_store(gpuc_colour); }\n";
  source.zeroes_variables = true;
  return source;
}

}  // namespace

Kernel compile_shadertoy(const Context& gpu, const ShaderSource& source) {
  KernelOptions options{.defines = {frag_coord()}, .robust = true};
  const ShaderSource shader = as_compute_shader(source);
  if (!gpu.info().may_cut_loops || !gpu.translate(shader, options.defines)->reflection.has_loops)
    return gpu.compile(shader, options);
  options.defines.push_back(LoopCheck::define());
  return gpu.compile(LoopCheck::added_to(shader, own_buffers), options);
}

std::vector<std::uint32_t> capabilities_of_shadertoy(const Context& gpu, const ShaderSource& source) {
  return gpu.translate(as_compute_shader(source), {frag_coord()})->reflection.capabilities;
}

Renderer::Renderer(Context gpu, const Channels& channels, std::stop_token stop)
    : gpu_(std::move(gpu)), channels_(upload_channels(gpu_, channels)), stop_(std::move(stop)) {}

Array Renderer::render(const Kernel& shader, const Frame& frame) {
  constexpr std::size_t first_pixels = 32 * kibibyte;
  const std::size_t strip_pixels = workgroup_side * frame.width;
  const std::size_t room = std::min(gpu_.memory_budget() / 2, 64 * mebibyte) / sizeof(std::uint32_t);
  if (room < strip_pixels) fail("a picture {} wide needs more device memory than there is room for", frame.width);
  if (std::exchange(paced_width_, frame.width) != frame.width)
    pace_.emplace(first_pixels / strip_pixels, room / strip_pixels);

  const Array picture = make_pixels({frame.width, frame.height, 3});
  const auto loop_check =
      shader.reflection().buffers.size() > own_buffers ? std::optional<LoopCheck>(gpu_) : std::nullopt;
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
    std::vector<Tensor> tensors{band, channels_};
    if (loop_check) tensors.push_back(loop_check->tensor());
    gpu_.dispatch(shader, tensors, {.groups = Extent(ceil_div(frame.width, workgroup_side), strips), .push = push});
    band.read_with([&](std::size_t offset, ByteView rgba) {
      std::uint8_t* rgb = &picture.bytes()[3 * (first_row * frame.width + offset / 4)];
      for (std::size_t i = 0; i < rgba.size(); i += 4, rgb += 3) std::memcpy(rgb, &rgba[i], 3);
    });
  });
  if (loop_check) loop_check->require_whole_loops();
  return picture;
}

}  // namespace gpuc::view
