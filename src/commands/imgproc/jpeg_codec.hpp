#pragma once

#include "base/permit.hpp"
#include "commands/imgproc.hpp"
#include "gpu/convoy.hpp"
#include "jpeg/frame.hpp"

namespace gpuc::imgproc {

/// Gives JPEG work to the device where that pays, and says who did it. It has half of the device's memory, as seats
/// that each hold one picture from its decoding to its encoding. Thread-safe.
class JpegCodec {
 public:
  /// At most `callers` want a seat at once. So many `frames` of one stream wait for one another, so each must get one.
  JpegCodec(Job& job, Codec choice, std::size_t callers, std::size_t frames);

  /// Whether any work will go to the device.
  bool uses_device() const { return why_not_.empty(); }

  /// Takes a seat, unless `seat` is one, if a picture of this layout is worth keeping on the device for encode().
  bool reserve(const PixelLayout& layout, Permit& seat);

  /// A ScanDecoder and a ScanEncoder, for the file of that name. They take a seat as reserve() does.
  std::optional<DecodedScan> decode(const std::optional<JpegScan>& scan, ByteView bytes, const std::string& name,
                                    Permit& seat);
  std::shared_ptr<PixelStore> encode(const std::optional<JpegScan>& scan, const Pixels& pixels, const std::string& name,
                                     Permit& seat);

 private:
  bool has_room(const PixelLayout& layout, const jpeg::Footprint& footprint) const;
  std::string_view obstacle(const std::optional<JpegScan>& scan,
                            const std::function<jpeg::Footprint()>& footprint) const;

  Job& job_;
  Codec choice_;
  std::string_view why_not_;
  std::size_t seats_;
  std::counting_semaphore<> free_seats_;
  Convoy convoy_;
};

/// For -v. With no reason, the device did it.
void report_codec(Log& log, const std::string& name, std::string_view verb, std::string_view reason);

}  // namespace gpuc::imgproc
