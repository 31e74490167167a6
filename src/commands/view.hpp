#pragma once

#include "commands/live.hpp"
#include "io/codecs/image.hpp"
#include "term/graphics.hpp"
#include "view/project.hpp"

namespace gpuc {

/// --channelN [PASS=]SOURCE[,FILTER][,WRAP].
struct ChannelOption {
  std::size_t number = 0;
  std::string text;                 ///< All of it, which may instead be the name of a file.
  std::optional<std::size_t> pass;  ///< Nothing for every pass.
  std::string source;               ///< A picture, a buffer's letter, or "keyboard".
  std::optional<Sampler::Filter> filter;
  std::optional<Sampler::Wrap> wrap;
};

struct ViewOptions {
  std::vector<std::string> files;  ///< One shader or export, or any number of pictures.
  std::optional<Graphics> graphics;
  std::array<std::optional<std::string>, view::buffer_count> buffers;
  std::optional<std::string> common;
  std::vector<ChannelOption> channels;
  std::optional<std::string> pick;
  std::optional<std::size_t> skip;
  std::optional<std::array<std::size_t, 2>> size;
  double time = 0;
  std::optional<std::size_t> frames;
  std::optional<std::string> output;
  std::optional<ImageFormat> format;
  LiveOptions live;
};

void run_view(const ViewOptions& options, Job& job);

}  // namespace gpuc
