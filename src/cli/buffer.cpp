#include "commands/buffer.hpp"

#include "cli/subcommands.hpp"
#include "cli/values.hpp"

namespace gpuc {
namespace {

Command declare_buffer(Options& add) {
  const auto options = std::make_shared<BufferOptions>();
  add.positionals("WORD", "The verb, and what it takes", options->words);
  add.offer_first("put", "Copy a file to the device");
  add.offer_first("get", "Write a buffer out");
  add.offer_first("list", "List the buffers");
  add.offer_first("drop", "Free buffers");
  add.value("--format", "F", "For get: npy, csv, tif, png..., if the extension does not say",
            [options](const std::string& text) { options->format = parse_data_format(text); });
  add.offer(data_format_names());
  add.value("--dtype", "T", "Convert to this type, such as f32",
            [options](const std::string& text) { options->dtype = parse_stored_dtype(text); });
  add.offer(stored_dtype_names());
  declare_input_options(add, options->reading);
  return {[options](Job& job) { run_buffer(*options, job); }};
}

}  // namespace

Subcommand buffer_subcommand() {
  return {"buffer", "Keep arrays on the server's device, to be used as @NAME",
          "  gpuc buffer put NAME FILE | get NAME [FILE] | list | drop NAME...",
          "  gpuc buffer put w weights.npy\n"
          "  gpuc matmul x.npy @w -o @h && gpuc run gelu.comp --in x=@h --out y=y.npy\n"
          "  gpuc buffer drop w h",
          declare_buffer};
}

}  // namespace gpuc
