#pragma once

#include "io/codecs/image.hpp"

// The boxes of an ISO base media file, which HEIF and AVIF are, for the little that their libraries do not tell.

namespace gpuc {

/// The contents of every box at the end of a path such as "moov/trak/tkhd".
std::vector<ByteView> boxes_at(ByteView file, std::string_view path);

/// Whether the file's major brand is in `brands`, which is a list separated by spaces.
bool has_brand(ByteView start, std::string_view brands);

/// Throws if the file ends inside its pictures or their description. Otherwise it notes anything else that follows.
void check_boxes(ByteView file, std::string_view format, Image& image);

/// Fills in the metadata from an nclx box's codes and the file's light level. A profile overrides the codes, unless
/// they mean HDR.
void declare_nclx(unsigned primaries, unsigned transfer, ByteView file, Metadata& metadata);

/// The EXIF block in an item or a box, which starts with the offset of its TIFF header.
Bytes exif_after_offset(ByteView data);

}  // namespace gpuc
