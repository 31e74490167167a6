#pragma once

#include "jpeg/frame.hpp"

namespace gpuc::jpeg {

Footprint encoding_footprint(const JpegScan& scan);

/// The kernels that encode() uses for such a picture, so that they can be compiled ahead.
std::vector<KernelRequest> encoding_kernels(const JpegScan& scan, bool optimises);

/// One picture to encode. The caller owns `scan`, and encode() replaces its Huffman tables if `optimises` is set.
struct Picture {
  JpegScan* scan;  ///< It has no restart interval, and its Huffman tables have every symbol.
  Tensor pixels;
  bool optimises = false;  ///< Its scan is to get Huffman tables that are made for it.
};

/// Encodes a batch, and waits for it. Gives the bytes of each scan, the same as libjpeg's.
std::vector<Staging> encode(const Context& gpu, std::span<const Picture> pictures);

}  // namespace gpuc::jpeg
