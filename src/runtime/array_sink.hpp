#pragma once

#include "io/array_writer.hpp"
#include "io/codecs/image.hpp"
#include "io/gdal/writer.hpp"
#include "runtime/job.hpp"

namespace gpuc {

/// One kind of destination for an ArrayOutput. It has the type, shape, marker and georeferencing of its ArrayInfo.
/// It borrows its Output and its Job. For one thread at a time.
class ArraySink {
 public:
  virtual ~ArraySink() = default;

  /// The next elements. `valid` counts only for a sink that was made with a mask.
  virtual void append(ByteView elements, ByteView valid) = 0;
  /// Makes the whole result appear.
  virtual void commit() = 0;
  /// Whether commit() leaves the sidecars of the file that it replaces.
  virtual bool leaves_sidecars() const { return true; }
  virtual const Tensor* room() const { return nullptr; }
};

std::unique_ptr<ArraySink> array_file_sink(Output& output, ArrayFormat format, const ArrayInfo& info,
                                           const ArrayLabels& labels);
/// Takes text in place of elements.
std::unique_ptr<ArraySink> text_sink(Output& output);
std::unique_ptr<ArraySink> tiff_sink(Output& output, const ArrayInfo& info, bool has_mask,
                                     const gdal::TiffPacking& packing, Job& job);

/// How values are fitted to a picture's samples, to which they are rounded.
struct PictureFit {
  bool is_deep = false;  ///< 16 bits in place of 8.
  bool may_clip = true;  ///< If not, a value out of range is an error.
};
std::unique_ptr<ArraySink> picture_sink(Output& output, ImageFormat format, const ArrayInfo& info, PictureFit fit,
                                        Job& job);
std::unique_ptr<ArraySink> buffer_sink(const std::string& name, const ArrayInfo& info, bool has_mask, Job& job);

}  // namespace gpuc
