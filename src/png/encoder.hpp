#pragma once

#include <span>

#include "gpu/context.hpp"
#include "io/codecs/png_strips.hpp"

// Filters, codes and checksums the strips of PNG files on the device, to the same bytes as the host at the default
// level.

namespace gpuc::png {

struct Picture {
  PixelLayout layout;
  Tensor pixels;
};

/// Empty if encode() takes pictures of this layout.
std::string_view why_not_encodable(const PixelLayout& layout);

/// The most device memory that a picture takes, apart from its pixels. No buffer takes more than half of that.
std::size_t encoding_bytes(const PixelLayout& layout);

std::vector<KernelRequest> encoding_kernels();

/// A picture's strips. One that needs LZ77 matches to compress well is missing, and is left to the host.
using Strips = std::vector<std::optional<PngStrip>>;

/// Encodes a batch whose pixels lie in one allocation, and waits for it.
std::vector<Strips> encode(const Context& gpu, std::span<const Picture> pictures);

}  // namespace gpuc::png
