#pragma once

#include "io/codecs/image.hpp"

namespace gpuc {

/// Notes what follows a JPEG's end: more frames, a motion photo's video, a preview, a gain map, or anything else.
/// `index` is the multi-picture (MPF) segment after its label, or empty.
void note_jpeg_attachments(Image& image, ByteView index, ByteView trailer);

}  // namespace gpuc
