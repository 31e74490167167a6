#pragma once

#include "runtime/job.hpp"
#include "term/player.hpp"

namespace gpuc {

/// The options of every command that draws in the terminal.
struct LiveOptions {
  std::optional<Palette> palette;
  double fps = 60;
};

ScreenSetting screen_setting(const LiveOptions& options, const Invocation& call);

}  // namespace gpuc
