#pragma once

// clang-format off
#include <cstdio>  // jpeglib.h needs it first.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <array>
#include <string>

namespace gpuc {

/// Owns libjpeg's state for compressing or decompressing.
template <class State>
struct JpegState : State {
  /// `on_error` must throw.
  JpegState(void (*on_error)(j_common_ptr), void (*on_message)(j_common_ptr, int)) : State{} {
    this->err = jpeg_std_error(&errors);
    errors.error_exit = on_error;
    errors.emit_message = on_message;
  }
  JpegState(const JpegState&) = delete;
  JpegState& operator=(const JpegState&) = delete;
  ~JpegState() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }

  jpeg_error_mgr errors{};
};

inline std::string jpeg_message(j_common_ptr state) {
  std::array<char, JMSG_LENGTH_MAX> text{};
  state->err->format_message(state, text.data());
  return text.data();
}

}  // namespace gpuc
