#include "io/container.hpp"

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace gpuc {
namespace {

// A zip file starts with its first member's header, which has the name's length at byte 26 and the name at byte 30.
bool starts_with_npy_member(Input& input) {
  constexpr std::size_t name_at = 30;
  const ByteView header = input.peek(name_at);
  if (header.size() < name_at) return false;
  const std::size_t length = header[26] + std::size_t{256} * header[27];
  return text_of(input.peek(name_at + length)).ends_with(".npy");
}

std::string abbreviated_list(std::vector<std::string> names) {
  constexpr std::size_t most = 12;
  const std::size_t count = names.size();
  names.resize(std::min(count, most));
  return join(names, ", ") + (count > most ? fmt::format(" and {} more, which 'gpuc info' lists", count - most) : "");
}

}  // namespace

std::optional<ContainerFormat> container_format_of(Input& input) {
  const std::string extension = extension_of(input.name());
  if (starts_with(input.peek(4), "PK\x03\x04") || starts_with(input.peek(4), "PK\x05\x06"))
    return extension == "npz" || starts_with_npy_member(input) ? std::optional(ContainerFormat::Npz) : std::nullopt;
  // The header's length has 64 bits, of which the high half is zero.
  using namespace std::string_view_literals;
  const std::string_view start = text_of(input.peek(9));
  const bool has_header = start.size() == 9 && start.substr(4) == "\0\0\0\0{"sv;
  return has_header || extension == "safetensors" ? std::optional(ContainerFormat::Safetensors) : std::nullopt;
}

void visit_container(Input input, ContainerFormat format, const ContainerVisitor& visit) {
  std::size_t count = 0;
  const auto counted = [&](const ContainedArray& entry, const std::function<Array()>& open) {
    if (++count > max_container_arrays) fail("it holds more than {} arrays", max_container_arrays);
    visit(entry, open);
  };
  format == ContainerFormat::Npz ? visit_npz(std::move(input), counted) : visit_safetensors(std::move(input), counted);
}

ArrayFile open_contained_array(Input input, ContainerFormat format, const std::optional<std::string>& name) {
  const std::string path = input.name();
  std::vector<std::string> names;
  std::optional<Array> found;
  std::exception_ptr failure;
  // It may be a pipe, so the first array is opened before it is known to be the only one.
  visit_container(std::move(input), format, [&](const ContainedArray& entry, const std::function<Array()>& open) {
    names.push_back(entry.name);
    if (name ? entry.name != *name : names.size() > 1) return;
    if (found) fail("it holds two arrays called '{}'", entry.name);
    try {
      found = with_context(entry.name, open);
    } catch (const Error&) {
      failure = std::current_exception();
    }
  });
  if (names.empty()) fail("it holds no array");
  if (!name && names.size() > 1) fail("it holds {}; choose one, as in {}:{}", abbreviated_list(names), path, names[0]);
  if (failure) std::rethrow_exception(failure);
  if (!found) fail("it has no array '{}'; it holds {}", name.value_or(""), abbreviated_list(names));
  ArrayFile file{AnnotatedArray(*found)};
  if (names.size() > 1) file.omissions.push_back(fmt::format("{} of its {} arrays", names.size() - 1, names.size()));
  return file;
}

}  // namespace gpuc
