#pragma once

#include <optional>
#include <string>
#include <vector>

#include "array/array.hpp"
#include "base/names.hpp"

namespace gpuc {

enum class Subsampling { Full, Halved, Quartered };  ///< 4:4:4, 4:2:2 and 4:2:0.

constexpr std::array<Named<Subsampling>, 3> subsamplings{
    {{"444", Subsampling::Full}, {"422", Subsampling::Halved}, {"420", Subsampling::Quartered}}};

enum class YuvMatrix { Bt601, Bt709, Bt2020 };

constexpr std::array<Named<YuvMatrix>, 3> yuv_matrices{
    {{"601", YuvMatrix::Bt601}, {"709", YuvMatrix::Bt709}, {"2020", YuvMatrix::Bt2020}}};

/// How a frame of video is stored: dense planes of Y, Cb and Cr, in turn. A sample of more than 8 bits takes two bytes.
struct YuvFormat {
  /// Where a chroma sample lies among the pixels that share it.
  enum class Siting { Centre, Left, TopLeft };

  std::size_t width = 0;
  std::size_t height = 0;
  unsigned bits = 8;
  std::optional<Subsampling> subsampling = {};  ///< Nothing if it has only Y.
  Siting siting = Siting::Left;
  bool is_full_range = false;
  bool is_interlaced = false;  ///< Each field then has chroma rows of its own.
  YuvMatrix matrix = YuvMatrix::Bt601;

  bool halves_columns() const { return subsampling && subsampling != Subsampling::Full; }
  bool halves_rows() const { return subsampling == Subsampling::Quartered; }
  std::size_t chroma_width() const {
    if (!subsampling) return 0;
    return halves_columns() ? ceil_div(width, 2) : width;
  }
  std::size_t chroma_height() const { return halves_rows() ? ceil_div(height, 2) : height; }
  std::size_t samples() const { return width * height + 2 * chroma_width() * chroma_height(); }
  DType dtype() const { return bits > 8 ? DType::U16 : DType::U8; }
  std::size_t bytes() const { return samples() * size_of(dtype()); }

  bool operator==(const YuvFormat&) const = default;
};

/// What players assume of video that does not say.
inline YuvMatrix usual_matrix(std::size_t height) { return height >= 720 ? YuvMatrix::Bt709 : YuvMatrix::Bt601; }

struct YuvFrame {
  YuvFormat format;
  std::optional<Array> planes = {};           ///< On the host. A result has none until they are made.
  std::vector<std::string> stream_tags = {};  ///< The words of its Y4M header.
  std::string frame_tags = {};                ///< What follows FRAME.
};

}  // namespace gpuc
