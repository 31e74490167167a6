#pragma once

#include "gpu/convoy.hpp"
#include "jpeg/frame.hpp"

namespace gpuc::jpeg {

Footprint encoding_footprint(const JpegScan& scan);

/// From dense pixels to the scan's bytes, the same as libjpeg's. The scan has no restart interval, and its Huffman
/// tables have every symbol.
Staging encode(const Context& gpu, Convoy& convoy, const JpegScan& scan, const Tensor& pixels);

}  // namespace gpuc::jpeg
