#include "commands/buffer.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "runtime/array_input.hpp"
#include "term/table.hpp"

namespace gpuc {
namespace {

std::string name_from(const std::string& word) {
  std::string name = word.substr(word.starts_with('@') ? 1 : 0);
  if (!is_buffer_name(name)) fail_usage("'{}' is not a buffer's name: use up to 64 letters, digits, _ and -", word);
  return name;
}

// This command runs in the server itself, never in a worker.
BufferStore& store_of(const Job& job) { return *job.buffers().store(); }

void copy_array(const std::string& from, const std::string& to, const BufferOptions& options, Job& job) {
  ArrayOutput output(to, options.format, job);
  ArrayInput input = open_array(from, job, {.table = options.reading.table});
  reconcile({&input, 1}, options.reading);
  output.write(input.array, options.dtype);
  output.commit();
}

}  // namespace

void run_buffer(const BufferOptions& options, Job& job) {
  const std::vector<std::string>& words = options.words;
  const auto is = [&](std::string_view verb, std::size_t least, std::size_t most) {
    return words.size() > least && words.size() <= most + 1 && words[0] == verb;
  };
  if (is("put", 2, 2)) {
    copy_array(words[2], "@" + name_from(words[1]), options, job);
  } else if (is("get", 1, 2)) {
    copy_array("@" + name_from(words[1]), words.size() > 2 ? words[2] : "-", options, job);
  } else if (is("list", 0, 0)) {
    const Json buffers = describe_buffers(store_of(job));
    job.print(job.options.json ? json_line({{"buffers", buffers}}) : buffer_table(buffers));
  } else if (is("drop", 1, words.size())) {
    for (const std::string& word : std::span(words).subspan(1)) store_of(job).drop(name_from(word));
  } else {
    fail_usage("expected put NAME FILE, get NAME [FILE], list, or drop NAME; see 'gpuc buffer --help'");
  }
}

Json describe_buffers(const BufferStore& buffers) {
  Json list = Json::array();
  for (const auto& [name, array] : buffers.all())
    list.push_back({{"name", name},
                    {"dtype", name_of(array.info().dtype)},
                    {"shape", array.info().shape},
                    {"bytes", array.values().size_bytes()}});
  return list;
}

std::string buffer_table(const Json& buffers) {
  Table table;
  for (const Json& buffer : buffers)
    table.add(
        {buffer["name"], buffer["dtype"], format_shape(buffer["shape"].get<Shape>()), format_size(buffer["bytes"])});
  return table.render();
}

}  // namespace gpuc
