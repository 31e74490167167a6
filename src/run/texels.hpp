#pragma once

#include "array/array.hpp"

// Between arrays on the host and an image's texels.
//
// Where a shader sees floats, u8 and u16 on the host stand for 0 to 1, as in a picture. Other numbers stand for
// themselves.

namespace gpuc::kernel {

inline bool is_picture_type(DType dtype) { return dtype == DType::U8 || dtype == DType::U16; }

/// Gives `values`, which have so many channels, in that format. Grey spreads to red, green and blue. Other missing
/// channels are zero, and missing alpha is opaque. Throws if the format cannot hold them.
Array to_texels(Array values, std::size_t channels, const TexelFormat& format);

/// Gives the first channels of the texels, as many as fill `shape`, in that type. For u8 and u16, floats are clipped,
/// and two channels of four are grey and alpha.
Array from_texels(Array texels, const TexelFormat& format, const Shape& shape, DType dtype);

}  // namespace gpuc::kernel
