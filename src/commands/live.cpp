#include "commands/live.hpp"

namespace gpuc {

ScreenSetting screen_setting(const LiveOptions& options, const Invocation& call) {
  const std::string term = call.variable("TERM").value_or("");
  const std::string colorterm = call.variable("COLORTERM").value_or("");
  const std::string locale =
      call.variable("LC_ALL").value_or(call.variable("LC_CTYPE").value_or(call.variable("LANG").value_or("")));
  const Palette guess = guess_palette({term, colorterm, locale, call.variable("NO_COLOR").has_value()});
  return {.in = call.in,
          .out = call.out,
          .palette = options.palette.value_or(guess),
          .stop = call.stop,
          .suspension = call.suspension};
}

}  // namespace gpuc
