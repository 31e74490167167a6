#include "commands/run.hpp"

#include "cli/subcommands.hpp"
#include "cli/values.hpp"
#include "io/selection.hpp"

namespace gpuc {
namespace {

constexpr std::array<Named<ShaderSource::Language>, 3> languages{{{"glsl", ShaderSource::Language::Glsl},
                                                                  {"hlsl", ShaderSource::Language::Hlsl},
                                                                  {"spirv", ShaderSource::Language::Spirv}}};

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
  const std::string extension = extension_of(split_output(text).file);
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
  if (file.*role || file.is_temporary) fail_usage("'{}' is given twice", name);
  return {file, rest};
}

// In t.csv:a,b the last word may be a column, or a band, and not the output.
void refuse_part_as_output(const KernelFile& file) {
  const std::string& output = file.output.value();
  const bool selects_part = extension_of(file.input.value()).find(':') != std::string::npos;
  const bool is_plain_word = output != "-" && output.find_first_of("./@") == std::string::npos;
  if (selects_part && is_plain_word) {
    fail_usage("'{0}' may be a column, a band or the output; name an output such as out.npy last, or write ./{0}",
               output);
  }
}

// NAME, NAME=TYPE, NAME=SHAPE or NAME=TYPE:SHAPE.
KernelFile parse_temporary(const std::string& text) {
  const std::size_t equals = text.find('=');
  KernelFile file{.name = text.substr(0, equals), .is_temporary = true};
  if (equals != std::string::npos) set_output(file, ":" + text.substr(equals + 1));
  const bool is_understood = equals == std::string::npos || std::exchange(file.output, std::nullopt) == "";
  if (file.name.empty() || !is_understood) fail_usage("expected NAME[=TYPE:SHAPE], such as t=f32:3x4, not '{}'", text);
  return file;
}

std::pair<std::string, Sampler> parse_sampler(const std::string& text) {
  constexpr std::string_view form = "NAME=linear|nearest[,clamp|repeat|mirror]";
  const auto [name, words] = parse_assignment(text, form);
  Sampler sampler;
  for (const std::string_view word : split(words, ',')) {
    const auto filter = value_named(sampler_filters, word);
    const auto wrap = value_named(sampler_wraps, word);
    if ((!filter && !wrap) || filter == Sampler::Filter::Mipmap) fail_usage("expected {}, not '{}'", form, text);
    sampler = {filter.value_or(sampler.filter), wrap.value_or(sampler.wrap)};
  }
  return {name, sampler};
}

Extent parse_grid(const std::string& text) {
  std::optional<Shape> axes = parse_counts(text, text.find('x') == std::string::npos ? ',' : 'x');
  if (!axes || axes->size() > 3 || std::ranges::count(*axes, 0U) > 0)
    fail_usage("expected X[,Y[,Z]], each from 1, not '{}'", text);
  axes->resize(3, 1);
  return {(*axes)[0], (*axes)[1], (*axes)[2]};
}

void add_sweep(PassOptions& pass, const std::string& text) {
  const auto [name, list] = parse_assignment(text, "NAME=V,V...");
  const std::vector<std::string_view> values = split(list, ',');
  if (values.size() < 2 || std::ranges::count(values, "") > 0)
    fail_usage("expected two or more values with commas between, not '{}'", text);
  if (std::ranges::count(pass.sweeps, name, &Sweep::name) > 0) fail_usage("'{}' is given twice", name);
  pass.sweeps.push_back({name, {values.begin(), values.end()}});
}

void declare_files(Options& add, RunOptions& options) {
  add.group("Bindings, by the name of a block, a member or an image");
  add.each("--in", "NAME=FILE", "An array or a picture to read", [&](const std::string& text) {
    auto [file, path] = entry_for(options, text, &KernelFile::input);
    file.input = path;
  });
  add.each("--out", "NAME=FILE[:TYPE[:SHAPE]]",
           "An array or a picture to write; by default of the declared type, in the first input's shape",
           [&](const std::string& text) {
             auto [file, rest] = entry_for(options, text, &KernelFile::output);
             set_output(file, rest);
           });
  add.each("--inout", "NAME=IN[,OUT]", "Read IN and write OUT; with no OUT, IN is replaced",
           [&](const std::string& text) {
             auto [file, rest] = entry_for(options, text, &KernelFile::input);
             const std::size_t comma = rest.rfind(',');
             if (file.output) fail_usage("'{}' is given twice", file.name);
             file.input = rest.substr(0, comma);
             set_output(file, rest.substr(comma + 1));
             if (comma != std::string::npos) refuse_part_as_output(file);
           });
  add.each("--temp", "NAME[=TYPE:SHAPE]", "A scratch buffer or image that starts as zeros, and stays on the device",
           [&](const std::string& text) {
             const KernelFile file = parse_temporary(text);
             if (options.file_named(file.name)) fail_usage("'{}' is given twice", file.name);
             options.files.push_back(file);
           });
  add.each("--sampler", "NAME=FILTER[,WRAP]", "linear (default) or nearest, and clamp (default), repeat or mirror",
           [&](const std::string& text) { options.samplers.push_back(parse_sampler(text)); });
  add.value("--format", "F", "npy, csv, tif, png..., if the extensions do not say",
            [&](const std::string& text) { options.format = parse_data_format(text); });
  add.offer(data_format_names());
  declare_input_options(add, options.reading);
  declare_alignment(add, options.reading);
  add.flag("--own-nodata", "The kernel handles no-data itself; do not copy an input's no-data cells to the output",
           options.own_nodata);
  declare_force(add, options.force);
  add.each("--expect", "NAME=FILE", "Fail unless the result for NAME matches FILE", [&](const std::string& text) {
    auto [file, path] = entry_for(options, text, &KernelFile::expected);
    file.expected = path;
  });
  add.value("--tolerance", "T", "For --expect; default 1e-5 for f32, and 0 for integers",
            [&](const std::string& text) { options.tolerance = parse_between(text, 0, 1e300); });
}

// The positional is the first pass wherever it stands, since a #! line puts it after its own options.
void declare_passes(Options& add, RunOptions& options) {
  const auto current = std::make_shared<std::size_t>(0);
  const auto for_pass = [&](const std::string& names, const std::string& placeholder, const std::string& help,
                            const std::function<void(PassOptions&, const std::string&)>& set) {
    add.in_order(names, placeholder, help,
                 [&options, current, set](const std::string& text) { set(options.passes[*current], text); });
  };
  add.positionals_in_order("KERNEL", "A compute shader", [&options, current](const std::string& path) {
    if (!options.passes[0].path.empty()) fail_usage("run needs one kernel, and --then before each other one");
    *current = 0;
    options.passes[0].path = path;
  });
  add.group("Kernels: each of the other options here goes with the kernel before it");
  add.in_order("--then", "KERNEL", "Run this kernel next, as another pass",
               [&options, current](const std::string& path) {
                 *current = options.passes.size();
                 options.passes.push_back({path});
               });
  for_pass("--set", "NAME=V[,V...]", "Set a push constant, a uniform, or a specialisation constant (by name or id)",
           [](PassOptions& pass, const std::string& text) {
             pass.settings.push_back(parse_assignment(text, "NAME=VALUE"));
           });
  for_pass("-D,--define", "NAME[=V]", "Define a macro", [](PassOptions& pass, const std::string& text) {
    const std::size_t equals = text.find('=');
    pass.defines.push_back({text.substr(0, equals), equals == std::string::npos ? "1" : text.substr(equals + 1)});
  });
  for_pass("--grid", "X[,Y[,Z]]", "Invocations; by default one for each element of its first output",
           [](PassOptions& pass, const std::string& text) { pass.grid = parse_grid(text); });
  for_pass("--grid-from", "NAME", "Take the workgroup counts from the buffer member NAME, on the device",
           [](PassOptions& pass, const std::string& text) { pass.grid_from = text; });
  for_pass("--entry", "NAME", "The function to run; default the only one, or main",
           [](PassOptions& pass, const std::string& text) { pass.entry = text; });
  for_pass("--language", "glsl|hlsl|spirv", "The kernel's language, if its name and contents do not say",
           [](PassOptions& pass, const std::string& text) { pass.language = parse_choice(languages, text); });
  add.offer(names_in(languages));
  for_pass("--sweep", "NAME=V,V...", "Check and time each value of a macro or constant, and rank them", add_sweep);
  for_pass("--emit-spirv", "FILE", "Write the compiled kernel",
           [](PassOptions& pass, const std::string& text) { pass.spirv_file = text; });
}

Command declare_run(Options& add) {
  const auto options = std::make_shared<RunOptions>();
  declare_files(add, *options);
  declare_passes(add, *options);
  add.group("Running");
  add.count("--repeat", "Run the chain N times, with the data left on the device", options->repeat, std::size_t{1});
  add.each("--swap", "A,B", "Exchange two buffers or images between repeats", [options](const std::string& text) {
    const std::vector<std::string_view> names = split(text, ',');
    if (names.size() != 2) fail_usage("expected two names with a comma between, not '{}'", text);
    if (names[0] == names[1]) fail_usage("expected two different names, not '{}'", text);
    options->swaps.push_back({std::string(names[0]), std::string(names[1])});
  });
  add.value("--counter", "NAME", "Set the constant NAME to the repeat's number, from 0", options->counter);
  add.value("--until", "NAME", "Stop after the first repeat that leaves the buffer member NAME non-zero",
            options->until);
  add.flag("--watch", "Run again each time that a kernel is saved", options->watch);
  add.flag("--bench", "Report the kernels' time and bandwidth", options->bench);
  add.flag("--debug", "Print what debugPrintfEXT says, on stderr", options->debug);
  return {.work = [options](Job& job) { run_kernel(*options, job); },
          .stays_local = [options](const Invocation&) { return options->watch; },
          .runs_user_code = [](const Invocation&) { return true; }};
}

}  // namespace

Subcommand run_subcommand() {
  return {"run", "Run your own GLSL, HLSL or SPIR-V kernels on files",
          "  gpuc run KERNEL [--in NAME=FILE]... [--out NAME=FILE]... [--set NAME=V]... [--then KERNEL]... [OPTIONS]",
          "  gpuc run samples/kernels/saxpy.comp --in x=x.npy --inout y=y.npy,out.npy --set alpha=2\n"
          "  gpuc run samples/kernels/gelu.comp --in x=x.npy --expect y=gelu.npy\n"
          "  gpuc run samples/kernels/sum.comp --in x=x.csv --out total=-:f32:1\n"
          "  gpuc run samples/kernels/edges.comp --in picture=samples/lake.png --out edges=edges.png\n"
          "  gpuc run samples/kernels/jacobi.comp --inout a=a.npy,out.npy --temp b --swap a,b --until done \\\n"
          "      --set width=512 --set tolerance=1e-6",
          declare_run};
}

}  // namespace gpuc
