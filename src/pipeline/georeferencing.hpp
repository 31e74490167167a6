#pragma once

#include "io/codecs/image.hpp"
#include "io/invocation.hpp"

namespace gpuc::imgproc {

/// Has GDAL read where the picture lies, from its own tags or its sidecars, into its metadata, with the gaps and scale
/// that sidecars give. It does nothing to a picture that has neither, and only warns if GDAL is not installed. `path`
/// is as the user typed it.
void read_georeferencing(Image& image, const std::string& path, const Invocation& call);

/// Throws if a colour TIFF's sidecar puts its colours in another order. GIS programs follow the sidecar and picture
/// programs do not, so the colours are ambiguous.
void refuse_reordering_sidecar(const Image& image, const std::string& path, const Invocation& call);

/// The file beside a picture that places its pixels on a map, if there is one.
std::optional<std::string> georeferencing_sidecar(const std::string& picture, const Invocation& call);

}  // namespace gpuc::imgproc
