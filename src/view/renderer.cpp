#include "view/renderer.hpp"

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "view/translation.hpp"

namespace gpuc::view {
namespace {

constexpr std::size_t workgroup_side = 8;

// The same as in shaders/view/shadertoy.glsl.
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

Array upside_down(const Array& pixels) {
  Array flipped(pixels.dtype(), pixels.shape());
  const std::size_t height = pixels.shape()[0];
  for (std::size_t y = 0; y < height; ++y) std::ranges::copy(pixels.row(y), flipped.row(height - 1 - y).begin());
  return flipped;
}

}  // namespace

Program::Program(const Context& gpu, const Project& project) {
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    if (!project.passes.at(pass)) continue;
    KernelRequest request = as_compute_shader(project, pass);
    const auto shader = gpu.translate(request.source, request.options.defines);
    const bool checks_loops = LoopCheck::add_if_needed(request.source, shader->reflection, gpu.info());
    passes.at(pass) = Pass{gpu.compile(request), project.passes.at(pass)->channels, checks_loops};
  }
}

bool Program::reads(const std::function<bool(const Channel&)>& is_wanted) const {
  return std::ranges::any_of(passes,
                             [&](const auto& pass) { return pass && std::ranges::any_of(pass->channels, is_wanted); });
}

std::vector<std::uint32_t> capabilities_of(const Project& project, ShaderCompiler& compiler) {
  std::vector<std::uint32_t> all;
  for (std::size_t pass = 0; pass < project.passes.size(); ++pass) {
    if (!project.passes.at(pass)) continue;
    const KernelRequest request = as_compute_shader(project, pass);
    const auto shader = compiler.compile(request.source, request.options.defines);
    all.insert(all.end(), shader->reflection.capabilities.begin(), shader->reflection.capabilities.end());
  }
  return all;
}

Renderer::Renderer(Context gpu, LoadPicture load, std::stop_token stop)
    : gpu_(std::move(gpu)),
      load_(std::move(load)),
      stop_(std::move(stop)),
      black_(gpu_.texture({.format = TexelFormat::rgba8()})) {
  black_.write(std::array<std::uint8_t, 4>{0, 0, 0, 255});
  if (gpu_.info().may_cut_loops) loop_check_.emplace(gpu_);
}

void Renderer::prepare(const Program& program) {
  for (const std::optional<Program::Pass>& pass : program.passes) {
    for (const Channel& channel : pass ? pass->channels : Channels()) {
      if (channel.kind == Channel::Kind::Picture) picture_for(channel);
    }
  }
}

// A texture's first row is at the bottom.
const Texture& Renderer::picture_for(const Channel& channel) {
  for (const auto& [known, texture] : pictures_) {
    if (known == channel) return texture;
  }
  const Array pixels = load_(channel.path);
  TextureLayout layout{.width = layout_of(pixels).width,
                       .height = layout_of(pixels).height,
                       .format = TexelFormat::rgba8(),
                       .has_mipmaps = channel.has_mipmaps()};
  if (channel.is_srgb) layout.format.encoding = TexelFormat::Encoding::Srgb;
  const Texture texture = with_context(channel.path, [&] { return gpu_.texture(layout); });
  texture.write((channel.is_upright ? upside_down(pixels) : pixels).bytes());
  gpu_.batch().make_mipmaps(texture).submit();
  return pictures_.emplace_back(channel, texture).second;
}

// Gives whether they had to start again.
bool Renderer::fit_buffers(const Program& program, const Frame& frame) {
  std::array<std::optional<TextureLayout>, buffer_count> wanted;
  bool fits = frame.number >= drawn_frame_.value_or(0);
  for (std::size_t i = 0; i < buffer_count; ++i) {
    const bool has_mipmaps = program.reads([&](const Channel& channel) {
      return channel.kind == Channel::Kind::Buffer && channel.buffer == i && channel.has_mipmaps();
    });
    if (program.passes.at(i))
      wanted.at(i) = {.width = frame.width, .height = frame.height, .is_storage = true, .has_mipmaps = has_mipmaps};
    fits &= wanted.at(i) == (buffers_.at(i) ? std::optional(buffers_.at(i)->latest.layout()) : std::nullopt);
  }
  if (fits) return false;
  buffers_ = {};
  for (std::size_t i = 0; i < buffer_count; ++i) {
    if (wanted.at(i)) buffers_.at(i) = Buffer{gpu_.texture(*wanted.at(i)), gpu_.texture(*wanted.at(i))};
  }
  return true;
}

std::vector<ImageArgument> Renderer::channels_of(const Program::Pass& pass) {
  std::vector<ImageArgument> images;
  for (const Channel& channel : pass.channels) {
    ImageArgument& image = images.emplace_back(ImageArgument{black_, channel.sampler});
    if (channel.kind == Channel::Kind::Picture) image.texture = picture_for(channel);
    if (channel.is_keyboard() && keys_) image.texture = keys_;
    if (channel.kind == Channel::Kind::Buffer && buffers_.at(channel.buffer))
      image.texture = buffers_.at(channel.buffer)->latest;
  }
  return images;
}

std::vector<Tensor> Renderer::with_loop_check(std::vector<Tensor> tensors, const Program::Pass& pass) const {
  if (pass.checks_loops) tensors.push_back(loop_check_->tensor());
  return tensors;
}

void Renderer::draw_bands(std::size_t pass, const Frame& frame, const DrawBand& draw) {
  constexpr std::size_t first_pixels = 32 * kibibyte;
  const std::size_t strip_pixels = workgroup_side * frame.width;
  const std::size_t room = std::min(gpu_.memory_budget() / 2, 64 * mebibyte) / sizeof(std::uint32_t);
  if (room < strip_pixels) fail("a picture {} wide needs more device memory than there is room for", frame.width);
  if (std::exchange(paced_width_, frame.width) != frame.width)
    paces_.fill(Pace(first_pixels / strip_pixels, room / strip_pixels));

  paces_.at(pass)->cover(ceil_div(frame.height, workgroup_side), [&](std::size_t first_strip, std::size_t strips) {
    throw_if_cancelled(stop_);
    const std::size_t first_row = first_strip * workgroup_side;
    const std::size_t rows = std::min(strips * workgroup_side, frame.height - first_row);
    const FrameConstants push{frame.mouse,
                              frame.date,
                              {static_cast<float>(frame.width), static_cast<float>(frame.height), 1},
                              static_cast<float>(frame.time),
                              static_cast<float>(frame.delta),
                              static_cast<std::int32_t>(frame.number - first_frame_),
                              narrow<std::uint32_t>(first_row),
                              narrow<std::uint32_t>(rows)};
    draw(first_row, rows, {.groups = Extent(ceil_div(frame.width, workgroup_side), strips), .push = push});
  });
}

void Renderer::advance(const Program& program, const Frame& frame) {
  if (fit_buffers(program, frame)) {
    first_frame_ = frame.number;
  } else if (drawn_frame_ == frame.number) {
    return;
  }
  drawn_frame_ = frame.number;

  if (program.reads(&Channel::is_keyboard)) {
    const TexelFormat r8{DType::U8, 1, TexelFormat::Encoding::Normalised};
    if (!keys_) keys_ = gpu_.texture({.width = Keyboard::keys, .height = Keyboard::rows, .format = r8});
    keyboard_.advance(frame.delta, frame.keys);
    keys_->write(keyboard_.texels());
  }
  for (std::size_t i = 0; i < buffer_count; ++i) {
    if (!program.passes.at(i)) continue;
    const Program::Pass& pass = *program.passes.at(i);
    Buffer& buffer = *buffers_.at(i);
    std::vector<ImageArgument> images = channels_of(pass);
    images.push_back({buffer.next});
    draw_bands(i, frame, [&](std::size_t /*first_row*/, std::size_t /*rows*/, const Launch& launch) {
      gpu_.batch().dispatch(pass.kernel, with_loop_check({}, pass), images, launch).submit().wait();
    });
    if (buffer.next.layout().has_mipmaps) gpu_.batch().make_mipmaps(buffer.next).submit();
    std::swap(buffer.latest, buffer.next);
  }
}

Array Renderer::render(const Program& program, const Frame& frame) {
  advance(program, frame);
  const Program::Pass& pass = *program.passes[image_pass];
  const std::vector<ImageArgument> images = channels_of(pass);
  Array picture = make_pixels({frame.width, frame.height, 3});
  draw_bands(image_pass, frame, [&](std::size_t first_row, std::size_t rows, const Launch& launch) {
    const Tensor band = gpu_.tensor<std::uint32_t>({rows, frame.width});
    gpu_.batch().dispatch(pass.kernel, with_loop_check({band}, pass), images, launch).submit();
    band.read_with([&](std::size_t offset, ByteView rgba) {
      std::uint8_t* rgb = &picture.bytes()[3 * (first_row * frame.width + offset / 4)];
      for (std::size_t i = 0; i < rgba.size(); i += 4, rgb += 3) std::memcpy(rgb, &rgba[i], 3);
    });
  });
  if (loop_check_) loop_check_->require_whole_loops();
  return picture;
}

}  // namespace gpuc::view
