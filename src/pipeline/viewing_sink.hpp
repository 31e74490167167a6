#pragma once

#include "image/recipe.hpp"
#include "io/sink.hpp"
#include "runtime/preview.hpp"

namespace gpuc::imgproc {

/// How results are to be looked at together, rather than each kept as a file.
struct Viewing {
  struct Sheet {
    std::size_t columns;
    std::shared_ptr<image::Recipe> writing;  ///< It has only output settings.
    ImageFormat format;
  };
  std::optional<Sheet> sheet;
  std::optional<Preview> terminal;
};

/// It takes arrays of 8-bit sRGB, in the order of the inputs. `viewing` must outlive it.
std::unique_ptr<Sink> viewing_sink(const Viewing& viewing, const std::string& path, std::size_t max_pixels, Job& job);

}  // namespace gpuc::imgproc
