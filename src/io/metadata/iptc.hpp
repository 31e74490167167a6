#pragma once

#include <functional>

#include "base/bytes.hpp"
#include "io/metadata/metadata.hpp"

namespace gpuc {

/// The IPTC records inside Photoshop's resource blocks, which is how JPEG and PNG hold them. Bare records pass through.
Bytes unwrap_iptc(ByteView resources);
Bytes wrap_iptc(ByteView records);

/// The datasets that `keeps` accepts. An id is the record's number and then the dataset's, a byte each. Anything after
/// a dataset that cannot be parsed is left out.
Bytes filter_iptc(ByteView records, const std::function<bool(std::uint16_t id, ByteView value)>& keeps);

/// Only the by-line, credit and copyright notice; empty if there are none.
Bytes iptc_copyright(ByteView records);

/// A format that has no place for IPTC carries it in the EXIF tag that TIFF uses.
Bytes exif_with_iptc(const Metadata& metadata);
void take_iptc_from_exif(Metadata& metadata);

}  // namespace gpuc
