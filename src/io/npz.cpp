// A .npz file is a zip archive of .npy files.

#include <unistd.h>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/temporary.hpp"
#include "base/text.hpp"
#include "io/archive.hpp"
#include "io/container.hpp"
#include "io/npy.hpp"

namespace gpuc {
namespace {

void read_more(ArchiveReader& archive, Bytes& bytes, std::size_t count) {
  const std::size_t before = bytes.size();
  bytes.resize(before + count);
  bytes.resize(before + archive.read(MutableBytes(bytes).subspan(before)));
}

// As far as the end of the member's header, if that is within the limit.
Bytes read_preamble(ArchiveReader& archive) {
  Bytes start;
  read_more(archive, start, npy_magic.size() + 4);
  if (start.size() < npy_magic.size() + 4 || !starts_with(start, npy_magic)) return start;
  const bool is_version_1 = start[npy_magic.size()] == 1;
  if (!is_version_1) read_more(archive, start, 2);
  Bytes length = to_bytes(ByteView(start).subspan(npy_magic.size() + 2));
  length.resize(4);
  const std::size_t size = ByteReader(length, std::endian::little).read<std::uint32_t>();
  read_more(archive, start, std::min(size, max_npy_header_bytes));
  return start;
}

// A large array goes to a temporary file, so that memory does not grow with it. Reading to the member's end has its
// checksum checked.
Array unpack(ArchiveReader& archive, Bytes preamble, const std::string& name,
             const std::filesystem::path& temporary_folder) {
  Input header_bytes = Input::of_bytes(std::move(preamble), name);
  const NpyHeader header = read_npy_header(header_bytes);
  const std::size_t size = checked_product(element_count(header.shape), size_of(header.dtype));
  if (size > max_npz_array_bytes)
    fail("it takes {}, and the limit is {}", format_size(size), format_size(max_npz_array_bytes));
  Descriptor file = size > 64 * mebibyte ? temporary_file(temporary_folder) : Descriptor::in_memory();
  Bytes piece(mebibyte);
  for (std::size_t done = 0; const std::size_t count = archive.read(piece);) {
    done += count;
    if (done > size) fail("damaged: it holds more than its header says");
    write_all(file.get(), ByteView(piece).first(count), "a temporary file");
  }
  lseek(file.get(), 0, SEEK_SET);
  Input elements(std::move(file), name);
  return open_npy_data(elements, header);
}

}  // namespace

void visit_npz(Input input, const ContainerVisitor& visit) {
  const std::filesystem::path temporary_folder = input.temporary_folder();
  ArchiveReader archive(std::move(input));
  while (const std::optional<ArchiveMember> member = archive.next()) {
    if (member->type != ArchiveMember::Type::File || !member->name.ends_with(".npy")) continue;
    ContainedArray entry{member->name.substr(0, member->name.size() - 4)};
    const Bytes preamble = read_preamble(archive);
    try {
      Input header_bytes = Input::of_bytes(preamble, entry.name);
      const NpyHeader header = read_npy_header(header_bytes);
      entry.shape = header.shape;
      entry.dtype = header.dtype;
    } catch (const Error&) {
      entry.dtype.reset();  // Opening it gives the reason.
    }
    visit(entry, [&] { return unpack(archive, preamble, entry.name, temporary_folder); });
  }
}

}  // namespace gpuc
