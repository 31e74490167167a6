#pragma once

#include "base/names.hpp"
#include "base/output.hpp"
#include "io/gdal/dataset.hpp"
#include "io/metadata/exif.hpp"

namespace gpuc::gdal {

/// Writes an uncompressed GeoTIFF as the elements come, from any one thread at a time.
class GeoTiffWriter {
 public:
  /// The file must be empty. It gets the type, shape, marker and georeferencing of `info`.
  GeoTiffWriter(Location file, ArrayInfo info, bool has_mask);

  /// `valid` is as in gaps.hpp, and counts only if there is a mask.
  void append(ByteView elements, ByteView valid);

  /// Gives the text of the .aux.xml that must go beside the file, if GeoTIFF cannot state its coordinate system.
  std::optional<std::string> finish();

 private:
  void write_rows();

  Location file_;
  ArrayInfo info_;
  bool has_mask_;
  Dataset dataset_;
  std::size_t next_row_ = 0;
  Bytes elements_;
  Bytes valid_;
};

enum class TiffCompression { None, Deflate, Zstd, Lzw };

constexpr auto tiff_compressions = std::to_array<Named<TiffCompression>>({{"deflate", TiffCompression::Deflate},
                                                                          {"zstd", TiffCompression::Zstd},
                                                                          {"lzw", TiffCompression::Lzw},
                                                                          {"none", TiffCompression::None}});

/// How a raster is laid out in a TIFF.
struct TiffPacking {
  std::optional<TiffCompression> compression;  ///< By default Deflate in a COG, and otherwise none.
  bool is_cog = false;                         ///< Cloud-optimised: in tiles, with overviews.

  bool is_plain() const { return !is_cog && compression.value_or(TiffCompression::None) == TiffCompression::None; }
};

/// Copies a TIFF to a new file with that compression and layout. GDAL may make temporary files beside the new one.
void repack_tiff(const Location& plain, DType dtype, const std::filesystem::path& packed, const TiffPacking& packing);

/// Adds the tags that GDAL would write for it. Throws if they cannot state its coordinate system.
void add_geotiff_tags(Exif& tags, const Georeferencing& geo);

}  // namespace gpuc::gdal
