#pragma once

#include <atomic>

#include <jxl/parallel_runner.h>
#include <jxl/types.h>

#include "base/late_function.hpp"
#include "base/parallel.hpp"
#include "io/codecs/animation.hpp"

#define JXL(name) GPUC_LATE(libjxl, Jxl##name)

namespace gpuc {

/// Its functions change between versions, so it must be the one whose headers gpuc was built with.
constexpr LateLibrary libjxl{GPUC_JXL_LIBRARY, "JPEG XL needs libjxl; install the package that has " GPUC_JXL_LIBRARY};

/// Runs libjxl's parallel loops. Its first argument points to the number of threads, a std::size_t.
constexpr JxlParallelRunner jxl_runner = [](auto* threads, auto* work, JxlParallelRunInit start,
                                            JxlParallelRunFunction step, std::uint32_t begin, std::uint32_t end) {
  const std::size_t count = std::clamp<std::size_t>(end - begin, 1, *static_cast<std::size_t*>(threads));
  if (const JxlParallelRetCode failure = start(work, count)) return failure;
  std::atomic<std::uint32_t> next = begin;
  parallel_for(count, count, [&](std::size_t thread) {
    for (std::uint32_t i = next++; i < end; i = next++) step(work, i, thread);
  });
  return JxlParallelRetCode{0};
};

inline JxlPixelFormat jxl_format_of(const PixelLayout& layout) {
  const JxlDataType type = layout.depth == Depth::U8    ? JXL_TYPE_UINT8
                           : layout.depth == Depth::U16 ? JXL_TYPE_UINT16
                                                        : JXL_TYPE_FLOAT;
  return {narrow<std::uint32_t>(layout.channels), type, JXL_NATIVE_ENDIAN, 0};
}

}  // namespace gpuc
