#pragma once

#include "io/metadata/metadata.hpp"

namespace gpuc {

/// An application or comment segment, without its marker and length.
struct JpegSegment {
  static constexpr int app1 = 0xe1;
  static constexpr int app2 = 0xe2;
  static constexpr int app13 = 0xed;
  static constexpr int app15 = 0xef;
  static constexpr int comment = 0xfe;

  int marker;
  Bytes data;
};

Metadata metadata_of(const std::vector<JpegSegment>& segments);
std::vector<JpegSegment> jpeg_segments_of(const Metadata& metadata);

/// The list of the pictures in the file (MPF), or nothing.
ByteView multi_picture_index(const std::vector<JpegSegment>& segments);

/// The size of the segments that are of no kind that we read, such as a thermal camera's measurements.
std::size_t foreign_bytes_in(const std::vector<JpegSegment>& segments);

}  // namespace gpuc
