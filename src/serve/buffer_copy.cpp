#include "serve/buffer_copy.hpp"

#include <bit>

#include "base/fail.hpp"
#include "base/input.hpp"
#include "base/text.hpp"
#include "runtime/json.hpp"

namespace gpuc::serve {
namespace {

Json description_of(const ArrayInfo& info) {
  const Georeferencing& geo = info.geo;
  Json json{{"dtype", name_of(info.dtype)},
            {"shape", info.shape},
            {"crs", geo.crs},
            {"camera_model", geo.camera_model},
            {"points", Json::array()},
            {"has_mask", info.mask.has_value()},
            {"cells_are_points", geo.cells_are_points}};
  if (info.nodata) json["nodata"] = std::bit_cast<std::uint64_t>(*info.nodata);  // JSON has no NaN.
  if (geo.transform) json["transform"] = geo.transform->c;
  for (const auto& [cell, place] : geo.control_points) json["points"].push_back({cell, place});
  return json;
}

Georeferencing georeferencing_in(const Json& json) {
  Georeferencing geo{
      .crs = json["crs"], .camera_model = json["camera_model"], .cells_are_points = json["cells_are_points"]};
  if (json.contains("transform")) geo.transform = Affine{json["transform"]};
  for (const Json& point : json["points"]) geo.control_points.push_back({point[0], point[1]});
  return geo;
}

}  // namespace

bool send_buffer(const Descriptor& socket, std::vector<std::string> words, const AnnotatedArray& buffer) {
  const Descriptor file = Descriptor::in_memory();
  const auto write = [&](std::size_t /*offset*/, ByteView bytes) { write_all(file.get(), bytes, "a buffer's copy"); };
  const std::string description = json_line(description_of(buffer.info()));
  write(0, bytes_of(description));
  buffer.values().tensor()->read_with(write);
  if (buffer.info().mask) {
    const Array mask = buffer.info().mask->to_host();
    write(0, mask.bytes());
  }
  words.push_back(std::to_string(description.size()));
  return send_message(socket, words, std::array{file.get()});
}

AnnotatedArray receive_buffer(Message message, const Context& gpu) {
  const std::optional<std::uint64_t> description_bytes = parse_count(message.words.back());
  if (message.descriptors.size() != 1 || !description_bytes) fail("a buffer's copy did not arrive");
  const RandomAccess file(std::move(message.descriptors[0]), 0, SIZE_MAX, "a buffer's copy");
  Bytes description(*description_bytes);
  file.read(0, description);
  const Json json = Json::parse(text_of(description));
  const auto upload = [&](DType dtype, std::size_t start) {
    Tensor tensor = gpu.tensor(dtype, json["shape"].get<Shape>());
    tensor.write_with([&](std::size_t offset, MutableBytes piece) { file.read(start + offset, piece); });
    return tensor;
  };
  const Tensor elements = upload(dtype_named(json["dtype"].get<std::string>()).value(), description.size());
  ArrayInfo info{.geo = georeferencing_in(json)};
  if (json.contains("nodata")) info.nodata = std::bit_cast<double>(json["nodata"].get<std::uint64_t>());
  if (json["has_mask"]) info.mask = Array(upload(DType::U8, description.size() + elements.size_bytes()));
  return AnnotatedArray(Array(elements), info);
}

}  // namespace gpuc::serve
