#include "runtime/preview.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "io/codecs/codec.hpp"
#include "io/codecs/palette.hpp"

namespace gpuc {

Palette palette_of_terminal(const Invocation& call) {
  const std::string term = call.variable("TERM").value_or("");
  const std::string colorterm = call.variable("COLORTERM").value_or("");
  const std::string locale =
      call.variable("LC_ALL").value_or(call.variable("LC_CTYPE").value_or(call.variable("LANG").value_or("")));
  return guess_palette({term, colorterm, locale, call.variable("NO_COLOR").has_value()});
}

Preview::Preview(const Invocation& call, std::optional<Graphics> chosen) : palette_(palette_of_terminal(call)) {
  constexpr std::size_t spare_rows = 2;
  // xterm cuts off a larger one.
  constexpr std::size_t longest_sixel_side = 1000;
  const TerminalWindow window =
      probe_terminal(call.out, chosen == Graphics::Blocks ? "" : call.variable("TERM").value_or(""));
  graphics_ = chosen.value_or(window.graphics);
  const image::Size cell = graphics_ == Graphics::Blocks ? image::Size{1, 2} : window.cell_pixels;
  largest_ = {window.size.columns * cell[image::X],
              (std::max(window.size.rows, spare_rows + 1) - spare_rows) * cell[image::Y]};
  if (graphics_ != Graphics::Sixel) return;
  for (std::size_t& side : largest_) side = std::min(side, longest_sixel_side);
}

void Preview::show(const Array& rgb, std::string_view caption, Job& job) const {
  job.print(text_for(rgb) + (caption.empty() ? "" : printable(caption) + "\n"));
}

std::string Preview::text_for(const Array& rgb) const {
  const std::size_t width = layout_of(rgb).width;
  if (graphics_ == Graphics::Blocks) return Painter(palette_).paint_lines(rgb.bytes(), width);
  if (graphics_ == Graphics::Sixel) {
    const IndexedPixels indexed = reduce_colours(rgb, max_palette_size, true);
    return sixel_picture(indexed.indices.bytes(), width, indexed.palette);
  }
  Bytes png;
  encode_png({.pixels = rgb}, {.threads = available_threads()}, [&](ByteView part) { append(png, part); });
  return kitty_picture(png);
}

}  // namespace gpuc
