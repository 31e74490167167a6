#include "image/lettering.hpp"

#include <cmath>

#include <pango/pangocairo.h>

#include "base/late_function.hpp"
#include "base/text.hpp"
#include "io/codecs/codec.hpp"

#define PANGO_CALL(name) GPUC_LATE(libpangocairo, name)

namespace gpuc::image {
namespace {

constexpr LateLibrary libpangocairo{"libpangocairo-1.0.so.0",
                                    "captions need Pango; install the package libpangocairo-1.0-0, or pango"};

Owned<PangoLayout> layout_for(cairo_t* canvas, const std::string& text, const Size& box) {
  constexpr double share_of_height = 0.55;
  Owned<PangoLayout> layout(PANGO_CALL(pango_cairo_create_layout)(canvas),
                            [](PangoLayout* own) { PANGO_CALL(g_object_unref)(own); });
  const Owned<PangoFontDescription> font(PANGO_CALL(pango_font_description_from_string)("sans"),
                                         PANGO_CALL(pango_font_description_free));
  PANGO_CALL(pango_font_description_set_absolute_size)(font.get(),
                                                       share_of_height * static_cast<double>(box[Y]) * PANGO_SCALE);
  PANGO_CALL(pango_layout_set_font_description)(layout.get(), font.get());
  PANGO_CALL(pango_layout_set_width)(layout.get(), narrow<int>(box[X] * PANGO_SCALE));
  PANGO_CALL(pango_layout_set_alignment)(layout.get(), PANGO_ALIGN_CENTER);
  PANGO_CALL(pango_layout_set_ellipsize)(layout.get(), PANGO_ELLIPSIZE_MIDDLE);
  PANGO_CALL(pango_layout_set_text)(layout.get(), text.c_str(), -1);
  return layout;
}

}  // namespace

Array draw_caption(std::string_view text, const Size& box) {
  const Owned<cairo_surface_t> surface(
      PANGO_CALL(cairo_image_surface_create)(CAIRO_FORMAT_A8, narrow<int>(box[X]), narrow<int>(box[Y])),
      PANGO_CALL(cairo_surface_destroy));
  const Owned<cairo_t> canvas(PANGO_CALL(cairo_create)(surface.get()), PANGO_CALL(cairo_destroy));
  const Owned<PangoLayout> layout = layout_for(canvas.get(), printable(text), box);
  PANGO_CALL(cairo_move_to)(canvas.get(), 0, std::round(static_cast<double>(box[Y]) / 5));
  PANGO_CALL(pango_cairo_show_layout)(canvas.get(), layout.get());
  PANGO_CALL(cairo_surface_flush)(surface.get());

  const std::uint8_t* drawn = PANGO_CALL(cairo_image_surface_get_data)(surface.get());
  if (!drawn) fail("cannot draw a caption of {}x{}", box[X], box[Y]);
  const auto stride = narrow<std::size_t>(PANGO_CALL(cairo_image_surface_get_stride)(surface.get()));
  Array coverage(DType::U8, {box[Y], box[X]});
  for (std::size_t y = 0; y < box[Y]; ++y) std::copy_n(drawn + y * stride, box[X], coverage.row(y).begin());
  return coverage;
}

void require_lettering() { PANGO_CALL(pango_cairo_create_layout); }

}  // namespace gpuc::image
