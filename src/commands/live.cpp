#include "commands/live.hpp"

#include "runtime/preview.hpp"

namespace gpuc {

ScreenSetting screen_setting(const LiveOptions& options, const Invocation& call) {
  return {.in = call.in,
          .out = call.out,
          .palette = options.palette.value_or(palette_of_terminal(call)),
          .stop = call.stop,
          .suspension = call.suspension};
}

}  // namespace gpuc
