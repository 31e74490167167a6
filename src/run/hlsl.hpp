#pragma once

#include "run/pass.hpp"

// What HLSL means by a declaration, beyond what reflection says.

namespace gpuc::kernel {

/// Whether it is a ByteAddressBuffer, whose words have no type of their own.
bool is_raw_buffer(const Pass& pass, const BufferBinding& buffer);

/// Whether the entry point may read that member of a uniform block. In HLSL, several kernels share one block.
bool may_read(const Pass& pass, const BufferBinding& buffer, const BlockMember& member);

}  // namespace gpuc::kernel
