#include "jpeg/progressive.hpp"

#include <algorithm>
#include <numeric>

#include "base/byte_reader.hpp"
#include "base/vectorise.hpp"
#include "jpeg/progressive_blocks.hpp"
#include "jpeg/scan_bytes.hpp"

namespace gpuc::jpeg {
namespace {

enum Marker : std::uint8_t {
  ProgressiveFrame = 0xc2,
  HuffmanTables = 0xc4,
  StartOfScan = 0xda,
  RestartInterval = 0xdd
};

// One component's blocks.
struct ComponentPlane {
  std::size_t first_block;
  std::size_t stride;
  std::size_t across;  // Blocks in an MCU.
  std::size_t down;
  std::size_t columns;  // Of the blocks that hold some of the picture.
  std::size_t rows;
  std::uint8_t id = 0;
  std::array<std::optional<std::size_t>, 64> lowest_known_bit = {};
};

struct ScanComponent {
  const ComponentPlane* plane;
  std::optional<HuffmanReader> codes;
};

// Where a scan has got to within one restart interval.
struct IntervalState {
  BitReader bits;
  std::size_t ended = 0;
  std::array<int, 3> previous_dc = {};
};

class ProgressiveDecoder {
 public:
  ProgressiveDecoder(const Frame& frame, ByteView file, std::span<BlockCoefficients> blocks)
      : frame_(frame), blocks_(blocks), nonzero_(blocks.size()), unstuffed_(file.size() + overrun) {
    std::ranges::fill(mutable_bytes_of(blocks), 0);
    for (std::size_t first = 0; planes_.size() < frame.components;) {
      const std::size_t across = planes_.empty() ? frame.sampling[0] : 1;
      const std::size_t down = planes_.empty() ? frame.sampling[1] : 1;
      planes_.push_back({first, frame.mcus[0] * across, across, down,
                         ceil_div(frame.size[0] * across, std::size_t{8} * frame.sampling[0]),
                         ceil_div(frame.size[1] * down, std::size_t{8} * frame.sampling[1])});
      first += frame.mcus[0] * across * frame.mcus[1] * down;
    }
  }

  ByteView run(ByteView file) {
    ByteReader reader(file);
    reader.take(2);
    bool has_scanned = false;
    for (std::uint8_t marker = read_marker(reader); marker != end_of_image;) {
      const auto length = reader.read<std::uint16_t>();
      require_regular(length >= 2);
      const ByteReader segment(reader.take(length - 2U));
      if (marker == StartOfScan) {
        const Unstuffed scan = read_scan(segment, reader.rest());
        reader = ByteReader(scan.rest);
        marker = scan.next_marker;
        has_scanned = true;
        continue;
      }
      require_regular(marker == HuffmanTables || marker == RestartInterval || (!has_scanned && has_length(marker)));
      if (marker == ProgressiveFrame) read_ids(segment);
      if (marker == HuffmanTables) read_tables(segment);
      if (marker == RestartInterval) {
        require_regular(segment.remaining() == 2);
        restart_interval_ = ByteReader(segment).read<std::uint16_t>();
      }
      marker = read_marker(reader);
    }
    for (const ComponentPlane& plane : planes_) require_regular(std::ranges::count(plane.lowest_known_bit, 0U) == 64);
    return reader.rest();
  }

 private:
  // The bits are checked against the interval's end after each MCU, which has at most six blocks.
  static constexpr std::size_t overrun = 6 * most_bytes_for_block;

  static bool has_length(std::uint8_t marker) {
    return marker >= 0xc0 && (marker < 0xd0 || marker > end_of_image) && marker != 0xff;
  }

  static std::uint8_t read_marker(ByteReader& reader) {
    require_regular(reader.read<std::uint8_t>() == 0xff);
    return reader.read<std::uint8_t>();
  }

  void read_ids(ByteReader segment) {
    segment.take(6);
    for (ComponentPlane& plane : planes_) plane.id = segment.take(3)[0];
  }

  void read_tables(ByteReader segment) {
    while (segment.remaining() > 0) {
      const auto kind_and_slot = segment.read<std::uint8_t>();
      require_regular((kind_and_slot & ~0x13) == 0);
      HuffmanTable& table = tables_.at(kind_and_slot / 16).at(kind_and_slot % 16).emplace();
      std::ranges::copy(segment.take(table.counts.size()), table.counts.begin());
      const std::size_t count = std::accumulate(table.counts.begin(), table.counts.end(), std::size_t{0});
      require_regular(count <= table.symbols.size());
      std::ranges::copy(segment.take(count), table.symbols.begin());
    }
  }

  // Each coefficient's bits must come from the top, one at a time after its first scan, and DC's first of all.
  static void note_progress(ComponentPlane& plane, const Band& band) {
    require_regular(band.first == 0 || plane.lowest_known_bit[0].has_value());
    for (std::optional<std::size_t>& known :
         std::span(plane.lowest_known_bit).subspan(band.first, band.last - band.first + 1)) {
      require_regular(band.refines ? known == band.shift + 1 : !known);
      known = band.shift;
    }
  }

  static Band band_of(ByteView fields, std::size_t components) {
    const std::size_t earlier_shift = fields[2] / 16U;
    const Band band{fields[0], fields[1], fields[2] % 16U, earlier_shift > 0};
    require_regular(band.first == 0 ? band.last == 0 : band.first <= band.last && band.last < 64 && components == 1);
    require_regular(band.shift <= 13 && (!band.refines || earlier_shift == band.shift + 1));
    return band;
  }

  Unstuffed read_scan(ByteReader header, ByteView data) {
    const std::size_t count = header.read<std::uint8_t>();
    ByteReader members(header.take(2 * count));
    const Band band = band_of(header.take(3), count);
    require_regular(count > 0 && header.remaining() == 0);

    std::vector<ScanComponent> components;
    for (auto next = planes_.begin(); components.size() < count; ++next) {
      const auto plane = std::ranges::find(planes_, members.read<std::uint8_t>(), &ComponentPlane::id);
      require_regular(plane >= next && plane != planes_.end());
      next = plane;
      note_progress(*plane, band);
      const auto slots = members.read<std::uint8_t>();
      require_regular((slots & ~0x33) == 0);
      ScanComponent& component = components.emplace_back(ScanComponent{&*plane});
      if (band.first == 0 && band.refines) continue;
      const std::optional<HuffmanTable>& table =
          band.first == 0 ? tables_[0].at(slots / 16) : tables_[1].at(slots % 16);
      require_regular(table.has_value());
      component.codes.emplace(table.value(), band.first == 0);
    }

    // A scan of one component has a block for an MCU, and leaves out the padding.
    const ComponentPlane& only = *components[0].plane;
    const std::size_t mcus = count == 1 ? only.columns * only.rows : std::size_t{frame_.mcus[0]} * frame_.mcus[1];
    const std::size_t interval = restart_interval_ == 0 ? mcus : restart_interval_;
    std::optional<Unstuffed> scan = unstuff(data, ceil_div(mcus, interval), unstuffed_.bytes());
    if (!scan) throw IrregularStream();
    std::ranges::fill(unstuffed_.bytes().subspan(scan->interval_ends.back(), overrun), 0);
    for (std::size_t first = 0, start = 0; const std::size_t end : scan->interval_ends) {
      const ByteView bytes = unstuffed_.bytes().subspan(start, end - start);
      vectorised([&] { read_interval(components, band, bytes, first, std::min(first + interval, mcus)); });
      first += interval;
      start = end;
    }
    return *std::move(scan);
  }

  void read_interval(std::span<const ScanComponent> components, const Band band, ByteView bytes, std::size_t first,
                     std::size_t end) {
    IntervalState state{BitReader(bytes.data())};
    const ComponentPlane& only = *components[0].plane;
    const std::size_t columns = components.size() == 1 ? only.columns : frame_.mcus[0];
    const auto for_each_mcu = [&](const auto& read) {
      for (std::size_t mcu = first, x = first % columns, y = first / columns; mcu < end; ++mcu) {
        read(x, y);
        require_regular(state.bits.bytes_used() <= bytes.size());
        if (++x < columns) continue;
        x = 0;
        ++y;
      }
    };
    const auto for_each_ac_block = [&](const auto& read) {
      const HuffmanReader& codes = components[0].codes.value();
      for_each_mcu([&](std::size_t x, std::size_t y) {
        const std::size_t at = only.first_block + y * only.stride + x;
        read(codes, blocks_[at], nonzero_[at]);
      });
    };
    if (band.first == 0) {
      for_each_mcu([&](std::size_t x, std::size_t y) { read_dc_of_mcu(components, band, x, y, state); });
    } else if (band.refines) {
      for_each_ac_block([&](const HuffmanReader& codes, BlockCoefficients& block, CoefficientSet& nonzero) {
        refine_ac(state.bits, codes, band, state.ended, block, nonzero);
      });
    } else {
      for_each_ac_block([&](const HuffmanReader& codes, BlockCoefficients& block, CoefficientSet& nonzero) {
        read_ac(state.bits, codes, band, state.ended, block, nonzero);
      });
    }
    require_regular(state.bits.bytes_used() == bytes.size() && state.ended == 0);
  }

  void read_dc_of_mcu(std::span<const ScanComponent> components, const Band& band, std::size_t x, std::size_t y,
                      IntervalState& state) {
    for (std::size_t i = 0; const auto& [plane, codes] : components) {
      const std::size_t across = components.size() == 1 ? 1 : plane->across;
      const std::size_t down = components.size() == 1 ? 1 : plane->down;
      for (std::size_t row = y * down; row < (y + 1) * down; ++row) {
        for (BlockCoefficients& block :
             blocks_.subspan(plane->first_block + row * plane->stride + x * across, across)) {
          if (codes) {
            read_dc(state.bits, *codes, band, state.previous_dc[i], block);
          } else {
            refine_dc(state.bits, band, block);
          }
        }
      }
      ++i;
    }
  }

  const Frame& frame_;
  std::span<BlockCoefficients> blocks_;
  std::vector<CoefficientSet> nonzero_;  // For each block.
  HostBuffer unstuffed_;
  std::vector<ComponentPlane> planes_;
  std::array<std::array<std::optional<HuffmanTable>, 4>, 2> tables_;  // DC's, and then AC's.
  std::size_t restart_interval_ = 0;
};

}  // namespace

std::optional<ByteView> decode_progressive(const Frame& frame, ByteView file, std::span<BlockCoefficients> blocks) {
  ProgressiveDecoder decoder(frame, file, blocks);
  try {
    return decoder.run(file);
  } catch (const IrregularStream&) {
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // A segment is cut short.
  }
}

}  // namespace gpuc::jpeg
