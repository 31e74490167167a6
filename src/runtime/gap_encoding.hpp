#pragma once

#include <optional>

#include "base/dtype.hpp"

namespace gpuc {

/// The no-data marker that a result would like to have.
struct Marker {
  enum class Origin {
    File,          ///< An input's own. Only an output that can say what it means takes it.
    InputOption,   ///< --nodata, which any output takes.
    ResultOption,  ///< --result-nodata, which nothing else may stand in for.
  };
  std::optional<double> value;
  Origin origin = Origin::File;
};

/// How an output shows its gaps. With neither a marker nor a mask, it cannot.
struct GapEncoding {
  std::optional<double> marker;
  bool has_mask = false;

  /// The first choice. `is_described` is whether the output can state a marker and hold a mask, as TIFF can.
  static GapEncoding preferred(const Marker& marker, DType dtype, bool is_described);
  /// One that no value can collide with.
  static GapEncoding safe(DType dtype, bool is_described);
};

}  // namespace gpuc
