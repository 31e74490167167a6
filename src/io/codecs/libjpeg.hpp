#pragma once

// clang-format off
#include <cstdio>  // jpeglib.h needs it first.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "io/codecs/jpeg.hpp"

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

inline HuffmanTable huffman_table_of(const JHUFF_TBL& theirs) {
  HuffmanTable table;
  std::ranges::copy(std::span(theirs.bits).subspan(1), table.counts.begin());
  std::ranges::copy(theirs.huffval, table.symbols.begin());
  return table;
}

/// Nothing, unless its colours and sampling are of the ordinary kind. Its tables must be in place.
template <class State>
std::optional<JpegScan> scan_of(const State& jpeg) {
  if (jpeg.jpeg_color_space != JCS_YCbCr && jpeg.jpeg_color_space != JCS_GRAYSCALE) return std::nullopt;
  const std::span components(jpeg.comp_info, narrow<std::size_t>(jpeg.num_components));
  JpegScan scan{.layout = {jpeg.image_width, jpeg.image_height, components.size()},
                .restart_interval = jpeg.restart_interval};
  if (components.size() > 1) {
    scan.across = narrow<std::size_t>(components[0].h_samp_factor);
    scan.down = narrow<std::size_t>(components[0].v_samp_factor);
  }
  if (scan.across > 2 || scan.down > scan.across) return std::nullopt;
  for (const jpeg_component_info& theirs : components) {
    if (!scan.components.empty() && theirs.h_samp_factor * theirs.v_samp_factor != 1) return std::nullopt;
    JpegScan::Component& component = scan.components.emplace_back();
    std::ranges::copy(jpeg.quant_tbl_ptrs[theirs.quant_tbl_no]->quantval, component.quantisation.begin());
    if (jpeg.progressive_mode) continue;
    component.dc = huffman_table_of(*jpeg.dc_huff_tbl_ptrs[theirs.dc_tbl_no]);
    component.ac = huffman_table_of(*jpeg.ac_huff_tbl_ptrs[theirs.ac_tbl_no]);
  }
  return scan;
}

}  // namespace gpuc
