#include "commands/run.hpp"

#include "cli/subcommands.hpp"
#include "cli/values.hpp"

namespace gpuc {
namespace {

std::pair<std::string, std::string> parse_assignment(const std::string& text, std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == text.size())
    fail_usage("expected {}, not '{}'", form, text);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

// FILE[:TYPE[:SHAPE]], read from the end, so that a file's name may hold a colon.
void set_output(KernelFile& file, std::string text) {
  const auto take_last = [&](const auto& parse) {
    const std::size_t colon = text.rfind(':');
    auto value = colon == std::string::npos ? std::nullopt : parse(std::string_view(text).substr(colon + 1));
    if (value) text.resize(colon);
    return value;
  };
  file.shape = take_last([](std::string_view field) { return parse_counts(field, 'x'); });
  file.dtype = take_last(dtype_named);
  if (file.shape && text.ends_with(':')) text.pop_back();
  const std::string extension = extension_of(text);
  if (file.dtype == DType::BF16 || extension.find(':') != std::string::npos)
    fail_usage("expected FILE[:TYPE[:SHAPE]], such as y.npy:f32:3x4, not '{}'", text);
  file.output = text;
}

// The entry for NAME=TEXT, and that text.
std::pair<KernelFile&, std::string> entry_for(RunOptions& options, const std::string& text,
                                              std::optional<std::string> KernelFile::* role) {
  const auto [name, rest] = parse_assignment(text, "NAME=FILE");
  const auto known = std::ranges::find(options.files, name, &KernelFile::name);
  KernelFile& file = known == options.files.end() ? options.files.emplace_back(KernelFile{name}) : *known;
  if (file.*role) fail_usage("'{}' is given twice", name);
  return {file, rest};
}

void declare_files(Options& add, RunOptions& options) {
  add.group("Bindings, by the name of a block or a member");
  add.each("--in", "NAME=FILE", "An array or a picture to read", [&](const std::string& text) {
    auto [file, path] = entry_for(options, text, &KernelFile::input);
    file.input = path;
  });
  add.each("--out", "NAME=FILE[:TYPE[:SHAPE]]", "One to write; by default as declared, in the first input's shape",
           [&](const std::string& text) {
             auto [file, rest] = entry_for(options, text, &KernelFile::output);
             set_output(file, rest);
           });
  add.each("--inout", "NAME=IN[,OUT]", "Both; with no OUT, the file is replaced", [&](const std::string& text) {
    auto [file, rest] = entry_for(options, text, &KernelFile::input);
    const std::size_t comma = rest.rfind(',');
    if (file.output) fail_usage("'{}' is given twice", file.name);
    file.input = rest.substr(0, comma);
    set_output(file, rest.substr(comma + 1));
  });
  add.each("--set", "NAME=V[,V...]", "A push, uniform or specialisation constant",
           [&](const std::string& text) { options.settings.push_back(parse_assignment(text, "NAME=VALUE")); });
  add.value("--format", "F", "npy, csv, tif, png..., if the extensions do not say",
            [&](const std::string& text) { options.format = parse_data_format(text); });
  add.offer(data_format_names());
  declare_input_options(add, options.reading);
  declare_alignment(add, options.reading);
  add.flag("--own-nodata", "The kernel deals with no-data: an input's gaps do not pass to the output",
           options.own_nodata);
  declare_force(add, options.force);
  add.each("--expect", "NAME=FILE", "Fail unless the result is this", [&](const std::string& text) {
    auto [file, path] = entry_for(options, text, &KernelFile::expected);
    file.expected = path;
  });
  add.value("--tolerance", "T", "For --expect; default 1e-5 for f32, and 0 for integers",
            [&](const std::string& text) { options.tolerance = parse_between(text, 0, 1e300); });
}

Command declare_run(Options& add) {
  const auto options = std::make_shared<RunOptions>();
  add.positionals("KERNEL", "A GLSL compute shader", options->kernels);
  declare_files(add, *options);
  add.group("Running");
  add.each("-D,--define", "NAME[=V]", "Define a macro", [options](const std::string& text) {
    const std::size_t equals = text.find('=');
    options->defines.push_back({text.substr(0, equals), equals == std::string::npos ? "1" : text.substr(equals + 1)});
  });
  add.value("--grid", "X[,Y[,Z]]", "Invocations; by default one for each element of the first output",
            [options](const std::string& text) {
              std::optional<Shape> axes = parse_counts(text, text.find('x') == std::string::npos ? ',' : 'x');
              if (!axes || axes->size() > 3 || std::ranges::count(*axes, 0U) > 0)
                fail_usage("expected X[,Y[,Z]], each from 1, not '{}'", text);
              axes->resize(3, 1);
              options->grid = {(*axes)[0], (*axes)[1], (*axes)[2]};
            });
  add.count("--repeat", "Run it N times, with the data left on the device", options->repeat, std::size_t{1});
  add.each("--swap", "A,B", "Exchange two buffers between repeats", [options](const std::string& text) {
    const std::vector<std::string_view> names = split(text, ',');
    if (names.size() != 2) fail_usage("expected two names with a comma between, not '{}'", text);
    options->swaps.push_back({std::string(names[0]), std::string(names[1])});
  });
  add.flag("--watch", "Run again each time that the kernel is saved", options->watch);
  add.flag("--bench", "Report the kernel's time and bandwidth", options->bench);
  add.flag("--debug", "Print what debugPrintfEXT says, on stderr", options->debug);
  add.value("--emit-spirv", "FILE", "Write the compiled kernel", options->spirv_file);
  return {.work = [options](Job& job) { run_kernel(*options, job); },
          .stays_local = [options](const Invocation&) { return options->watch; },
          .runs_user_code = [](const Invocation&) { return true; }};
}

}  // namespace

Subcommand run_subcommand() {
  return {"run", "Run your own GLSL kernel on files",
          "  gpuc run KERNEL [--in NAME=FILE]... [--out NAME=FILE]... [--set NAME=V]... [OPTIONS]",
          "  gpuc run samples/kernels/saxpy.comp --in x=x.npy --inout y=y.npy,out.npy --set alpha=2\n"
          "  gpuc run samples/kernels/gelu.comp --in x=x.npy --expect y=gelu.npy\n"
          "  gpuc run samples/kernels/sum.comp --in x=x.csv --out total=-:f32:1",
          declare_run};
}

}  // namespace gpuc
