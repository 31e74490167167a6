#pragma once

#include "pipeline/picture.hpp"

namespace gpuc::imgproc {

/// Takes each picture once it has been rendered, or has failed, in any order. Thread-safe.
class LastStage {
 public:
  virtual ~LastStage() = default;

  /// Gives the conversions that have work left, which any thread can do. Each then gets a call of commit().
  virtual std::vector<ConversionPointer> write(PicturePointer picture) = 0;
  virtual void commit(Conversion& /*conversion*/) const {}

  /// If so, a rendition's pixels may be left on the device, as an array of bytes.
  virtual bool takes_device_arrays() const { return false; }
};

}  // namespace gpuc::imgproc
