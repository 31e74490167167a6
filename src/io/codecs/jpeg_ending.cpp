#include "io/codecs/jpeg_ending.hpp"

#include "base/fail.hpp"

namespace gpuc {
namespace {

bool is_restart_code(std::uint8_t code) { return code >= JPEG_RST0 && code < JPEG_RST0 + 8; }

bool is_all_zeros(ByteView bytes) {
  return std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte == 0; });
}

// Up to the first marker. A coded 0xff has a zero after it.
ByteView entropy_coded_part(ByteView bytes) {
  for (std::size_t at = 0; (at = text_of(bytes).find('\xff', at)) != std::string_view::npos; at += 2) {
    if (at + 1 == bytes.size() || bytes[at + 1] != 0) return bytes.first(at);
  }
  return bytes;
}

// Follows the Huffman codes of a sequential scan, more strictly than libjpeg, and keeps no coefficients.
class BlockSkipper {
 public:
  BlockSkipper(const jpeg_decompress_struct& jpeg, ByteView coded) : jpeg_(jpeg), unread_(coded) {}

  // False if the bits are no MCU, or run out.
  bool skip_mcu() {
    return std::ranges::all_of(std::span(jpeg_.MCU_membership).first(narrow<std::size_t>(jpeg_.blocks_in_MCU)),
                               [&](int component) { return skip_block(*jpeg_.cur_comp_info[component]); });
  }

  // From the next whole byte.
  ByteView unread() const { return unread_; }

  bool is_inside_a_byte() const { return bits_left_ > 0; }

  // Whether the rest of this byte is all ones, as the standard asks, or all zeros, as some encoders write.
  bool is_at_padding(bool ones) const {
    const unsigned mask = (1U << bits_left_) - 1;
    return (byte_ & mask) == (ones ? mask : 0);
  }

 private:
  std::optional<int> read_bit() {
    if (bits_left_ == 0) {
      if (unread_.empty()) return std::nullopt;
      byte_ = unread_[0];
      unread_ = unread_.subspan(byte_ == 0xff ? 2 : 1);
      bits_left_ = 8;
    }
    return byte_ >> --bits_left_ & 1;
  }

  // Also skips the value's own bits, whose number is in the symbol's low half.
  std::optional<int> read_symbol(const JHUFF_TBL& table) {
    int code = 0;
    int first_code = 0;
    int first_symbol = 0;
    for (const int count : std::span(table.bits).subspan(1)) {
      const std::optional<int> bit = read_bit();
      if (!bit) break;
      code = 2 * code + *bit;
      if (code - first_code < count) {
        const int symbol = table.huffval[first_symbol + code - first_code];
        for (int i = 0; i < symbol % 16; ++i) {
          if (!read_bit()) return std::nullopt;
        }
        return symbol;
      }
      first_symbol += count;
      first_code = 2 * (first_code + count);
    }
    return std::nullopt;
  }

  bool skip_block(const jpeg_component_info& component) {
    constexpr int sixteen_zeros = 0xf0;
    if (!read_symbol(*jpeg_.dc_huff_tbl_ptrs[component.dc_tbl_no])) return false;
    int coefficients = 1;
    while (coefficients < DCTSIZE2) {
      const std::optional<int> symbol = read_symbol(*jpeg_.ac_huff_tbl_ptrs[component.ac_tbl_no]);
      if (!symbol) return false;
      if (*symbol % 16 == 0 && *symbol != sixteen_zeros) return true;
      coefficients += *symbol / 16 + 1;
    }
    return coefficients == DCTSIZE2;
  }

  const jpeg_decompress_struct& jpeg_;
  ByteView unread_;
  std::uint8_t byte_ = 0;
  int bits_left_ = 0;
};

[[noreturn]] void refuse_as_cut() { fail("damaged JPEG: the file is cut short, and other bytes stand for its end"); }
[[noreturn]] void refuse_as_corrupt() {
  fail("damaged JPEG: its data is corrupt, and does not end with its last block");
}

// A download that stopped leaves zeros, and they decode as blocks.
bool ends_among_zeros(ByteView scan, std::size_t end, std::size_t least_before) {
  return end >= least_before && end < scan.size() && is_all_zeros(scan.subspan(end - least_before, least_before + 1));
}

// The offset of the first byte after the last block.
std::size_t end_of_sequential_scan(const jpeg_decompress_struct& jpeg, ByteView scan) {
  std::size_t mcus = std::size_t{jpeg.MCUs_per_row} * jpeg.MCU_rows_in_scan;
  ByteView interval = scan;
  // libjpeg has checked that each interval but the last ends at its restart marker.
  for (; jpeg.restart_interval > 0 && mcus > jpeg.restart_interval; mcus -= jpeg.restart_interval) {
    const auto marker = std::ranges::adjacent_find(
        interval, [](std::uint8_t first, std::uint8_t code) { return first == 0xff && is_restart_code(code); });
    if (marker == interval.end()) refuse_as_corrupt();
    interval = {marker + 2, interval.end()};
  }
  BlockSkipper blocks(jpeg, entropy_coded_part(interval));
  for (; mcus > 0; --mcus) {
    if (!blocks.skip_mcu()) refuse_as_corrupt();
  }
  const auto end = narrow<std::size_t>(blocks.unread().data() - scan.data());
  if (end == scan.size()) return end;
  if (!blocks.is_at_padding(true) && !blocks.is_at_padding(false)) refuse_as_corrupt();
  if (ends_among_zeros(scan, end, blocks.is_inside_a_byte() ? 1 : 4)) refuse_as_cut();

  // After damage, Huffman codes self-synchronise, but the count of blocks is then wrong. So the leftover bytes decode
  // as whole blocks, which stray bytes almost never do.
  if (is_all_zeros(blocks.unread())) return end;
  while (blocks.skip_mcu()) {
    if (blocks.unread().empty() && blocks.is_at_padding(true)) refuse_as_corrupt();
  }
  return end;
}

// Other scans cannot be followed without their coefficients. libjpeg has read at most this many bytes too far.
void check_end_of_other_scan(ByteView scan, std::size_t end) {
  constexpr std::size_t read_ahead = 8;
  if (ends_among_zeros(scan, end, 2 * read_ahead)) refuse_as_cut();
  const ByteView spare = entropy_coded_part(scan.subspan(end));
  const bool is_stuffed = std::ranges::count(spare, 0xff) > 0;
  if (is_stuffed && starts_with(scan.subspan(end + spare.size()), jpeg_end)) refuse_as_corrupt();
}

ByteView after_end_marker(ByteView rest) {
  ByteView next = rest;
  while (next.size() >= 2 && !starts_with(next, jpeg_end)) {
    const bool is_restart = next[0] == 0xff && is_restart_code(next[1]);
    if (next[0] != 0 && next[0] != 0xff) return rest;
    next = next.subspan(is_restart ? 2 : 1);
  }
  return next.size() >= 2 ? next.subspan(2) : next;
}

}  // namespace

std::optional<ByteView> trailer_after_scan(ByteView scan) {
  while (true) {
    scan = scan.subspan(entropy_coded_part(scan).size());
    if (starts_with(scan, jpeg_end)) return scan.subspan(jpeg_end.size());
    if (scan.size() < 2 || !is_restart_code(scan[1])) return std::nullopt;
    scan = scan.subspan(2);
  }
}

ByteView trailer_after_last_block(const jpeg_decompress_struct& jpeg, ByteView scan) {
  // At the end of the file, libjpeg reads a marker from a buffer of its own.
  const std::uint8_t* next = jpeg.src->next_input_byte;
  const bool is_in_file = !std::less()(next, scan.data()) && !std::less()(scan.data() + scan.size(), next);
  std::size_t end = is_in_file ? narrow<std::size_t>(next - scan.data()) : scan.size();
  if (is_in_file && jpeg.unread_marker != 0) end -= std::min(end, jpeg_end.size());
  if (starts_with(scan.subspan(end), jpeg_end)) return scan.subspan(end + jpeg_end.size());

  if (jpeg.progressive_mode || jpeg.arith_code) {
    check_end_of_other_scan(scan, end);
  } else {
    end = end_of_sequential_scan(jpeg, scan);
  }
  return after_end_marker(scan.subspan(end));
}

}  // namespace gpuc
