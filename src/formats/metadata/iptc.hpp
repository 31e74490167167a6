#pragma once

#include "base/bytes.hpp"

namespace gpuc {

/// The IPTC records inside Photoshop's resource blocks, which is how JPEG and PNG hold them. Bare records pass through.
Bytes unwrap_iptc(ByteView resources);
Bytes wrap_iptc(ByteView records);

/// Only the by-line, credit and copyright notice; empty if there are none.
Bytes iptc_copyright(ByteView records);

}  // namespace gpuc
