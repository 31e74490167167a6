#pragma once

#include <stop_token>

#include "base/pace.hpp"
#include "gpu/loop_check.hpp"
#include "io/codecs/image.hpp"
#include "view/keyboard.hpp"
#include "view/project.hpp"

namespace gpuc::view {

/// A Project, compiled for one device.
struct Program {
  struct Pass {
    Kernel kernel;
    Channels channels;
    bool checks_loops = false;

    bool operator==(const Pass&) const = default;
  };

  Program(const Context& gpu, const Project& project);

  /// Whether any pass has such a channel.
  bool reads(const std::function<bool(const Channel&)>& is_wanted) const;
  bool operator==(const Program&) const = default;

  std::array<std::optional<Pass>, pass_names.size()> passes;
};

/// The SPIR-V capabilities that a device needs in order to run the project.
std::vector<std::uint32_t> capabilities_of(const Project& project, ShaderCompiler& compiler);

/// The shader's inputs for one picture.
struct Frame {
  std::size_t width = 0;
  std::size_t height = 0;
  double time = 0;
  double delta = 0;
  std::size_t number = 0;
  std::array<float, 4> mouse{};
  std::array<float, 4> date{};          ///< The year, the month from 0, the day, and seconds since midnight.
  std::vector<std::uint8_t> keys = {};  ///< Reported since the frame before, as Keyboard has them.
};

/// Draws a program's frames, and keeps its buffers from one to the next. It works in bands, so that neither a large
/// picture nor a slow shader is too much for the device at once.
/// It owns the textures of the buffers and the channels. For one thread at a time.
class Renderer {
 public:
  /// Gives a channel's picture in 8-bit RGBA, by its path.
  using LoadPicture = std::function<Array(const std::string&)>;

  Renderer(Context gpu, LoadPicture load, std::stop_token stop);

  /// Loads the pictures that it has not yet seen. Drawing does that too.
  void prepare(const Program& program);

  /// Draws the buffers, unless they already hold this frame. They start again from zeros, and iFrame from 0, if the
  /// size changes or the frame's number goes back.
  void advance(const Program& program, const Frame& frame);

  /// The same, and then the image, in 8-bit RGB. Like Shadertoy, it ignores alpha.
  Array render(const Program& program, const Frame& frame);

 private:
  /// A pass draws into `next` while any pass may read `latest`. Then they change places.
  struct Buffer {
    Texture latest;
    Texture next;
  };
  /// Dispatches one band, and waits for it.
  using DrawBand = std::function<void(std::size_t first_row, std::size_t rows, const Launch& launch)>;

  bool fit_buffers(const Program& program, const Frame& frame);
  const Texture& picture_for(const Channel& channel);
  std::vector<ImageArgument> channels_of(const Program::Pass& pass);
  std::vector<Tensor> with_loop_check(std::vector<Tensor> tensors, const Program::Pass& pass) const;
  void draw_bands(std::size_t pass, const Frame& frame, const DrawBand& draw);

  Context gpu_;
  LoadPicture load_;
  std::stop_token stop_;
  Texture black_;
  std::vector<std::pair<Channel, Texture>> pictures_;
  Keyboard keyboard_;
  std::optional<Texture> keys_;
  std::array<std::optional<Buffer>, buffer_count> buffers_;
  std::optional<LoopCheck> loop_check_;
  std::optional<std::size_t> drawn_frame_;
  std::size_t first_frame_ = 0;  ///< Where iFrame is 0.
  std::size_t paced_width_ = 0;
  std::array<std::optional<Pace>, pass_names.size()> paces_;
};

}  // namespace gpuc::view
