#pragma once

#include "commands/live.hpp"
#include "io/codecs/image.hpp"
#include "term/graphics.hpp"

namespace gpuc {

struct ViewOptions {
  std::vector<std::string> files;  ///< One shader, or any number of pictures.
  std::optional<Graphics> graphics;
  std::array<std::optional<std::string>, 4> channels;
  std::optional<std::array<std::size_t, 2>> size;
  double time = 0;
  std::optional<std::size_t> frames;
  std::optional<std::string> output;
  std::optional<ImageFormat> format;
  LiveOptions live;
};

void run_view(const ViewOptions& options, Job& job);

}  // namespace gpuc
