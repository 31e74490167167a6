#pragma once

#include <string>
#include <vector>

#include "gpu/context.hpp"

// The Vulkan device for the suite "device", and the messages of its validation layer.
// A message fails the running test, unless the test takes it first.

namespace gpuc::test {

/// As --device takes it: GPUC_TEST_DEVICE, or else lavapipe. Never the CPU.
std::string device_name();

/// True unless GPUC_TEST_VALIDATE is 0, for a machine that lacks the layer.
bool validating();

/// For the test device, under the validation layer. Only the suite "device" may call these.
ContextOptions device_options();

/// Contexts that the tests share. The second has the smallest limits that Vulkan allows.
Context shared_gpu();
Context minimal_gpu();

/// What the layer has said since the last call.
std::vector<std::string> take_validation_messages();

/// Returns whether the layer found nothing left undestroyed.
bool close_shared_devices();

}  // namespace gpuc::test
