// tar, compressed tar and zip.

#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/text.hpp"
#include "fuzz/target.hpp"
#include "io/codecs/deflate.hpp"
#include "io/item.hpp"

namespace gpuc::fuzz {
namespace {

using namespace std::string_literals;

// Whatever can be read is written as tar, and reads back the same.
void archive_members(std::string_view input) {
  ArchiveReader reader(file_of(input));
  const Descriptor file = Descriptor::in_memory();
  Output output(Descriptor::borrow(file.get()), "the copy");
  ArchiveWriter writer(output);
  std::vector<Bytes> contents;
  while (std::optional<ArchiveMember> member = reader.next()) {
    const std::string name = safe_relative_path(member->name);
    require(!name.starts_with('/') && std::ranges::count(split(name, '/'), "..") == 0, "its name stays inside");
    if (member->type != ArchiveMember::Type::File || name.empty()) continue;
    member->name = name;
    writer.add(*member, contents.emplace_back(reader.content()));
  }
  writer.finish();
  ArchiveReader again(Input::open(file.path(), "the copy"));
  for (const Bytes& content : contents) require(again.next() && again.content() == content, "it reads back");
}

std::string four_bytes_of(std::size_t number) {
  Bytes bytes;
  append_integer(bytes, narrow<std::uint32_t>(number), std::endian::little);
  return std::string(text_of(bytes));
}

// A zlib stream without its header and its checksum.
std::string raw_deflate(std::string_view content) {
  const std::string stream(text_of(zlib_compress(bytes_of(content))));
  return stream.substr(zlib_header.size(), stream.size() - zlib_header.size() - sizeof(std::uint32_t));
}

std::string gzipped(std::string_view content) {
  return "\x1f\x8b\x08\0\0\0\0\0\0\3"s + raw_deflate(content) + four_bytes_of(crc32_of(bytes_of(content))) +
         four_bytes_of(content.size());
}

// It has one member, "a".
std::string deflated_zip(std::string_view content) {
  const std::string packed = raw_deflate(content);
  const std::string header = "PK\3\4\x14\0\0\0\x08\0\0\0\x21\0"s + four_bytes_of(crc32_of(bytes_of(content))) +
                             four_bytes_of(packed.size()) + four_bytes_of(content.size()) + "\1\0\0\0a"s;
  return header + packed + "PK\5\6" + std::string(18, '\0');
}

std::vector<std::string> archive_seeds() {
  const Descriptor file = Descriptor::in_memory();
  Output output(Descriptor::borrow(file.get()), "the seed");
  ArchiveWriter writer(output);
  writer.add({"../a.jpg"}, bytes_of("picture"));
  writer.add({std::string(120, 'n') + ".json"}, bytes_of("{}"));
  writer.add({"b.jpg", ArchiveMember::Type::HardLink, "a.jpg"}, {});
  writer.finish();
  // One stored member, "a", that holds "x".
  const std::string zip =
      "PK\3\4\x0a\0\0\0\0\0\0\0\x21\0\x83\x16\xdc\x8c\1\0\0\0\1\0\0\0\1\0\0\0axPK\5\6"s + std::string(18, '\0');
  const std::string tar = read_text_file(file.path(), "the seed");
  const std::string tar_in_two_streams = gzipped(tar.substr(0, 700)) + gzipped(tar.substr(700));
  return {tar, gzipped(tar), tar_in_two_streams, zip, deflated_zip("picture picture picture")};
}

}  // namespace

std::vector<Target> archive_targets() { return {{"archive", archive_members, archive_seeds}}; }

}  // namespace gpuc::fuzz
