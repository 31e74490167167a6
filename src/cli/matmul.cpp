#include "commands/matmul.hpp"

#include "cli/subcommands.hpp"
#include "cli/values.hpp"

namespace gpuc {
namespace {

void set_kernel(MatmulOptions& options, const std::string& name) {
  options.kernel = matmul::kernel_named(name);
  options.all_kernels = name == "all";
  if (!options.kernel && !options.all_kernels)
    fail_usage("expected {} or all, not '{}'", join(names_in(matmul::kernels()), ", "), name);
}

Command declare_matmul(Options& add) {
  const auto options = std::make_shared<MatmulOptions>();
  add.positionals("ARRAY", "A and B: .npy, CSV, TSV, whitespace text, Matrix Market, a picture or a raster",
                  options->inputs);
  add.value("-o,--output", "FILE", "Where C goes; for files, CSV on stdout by default", options->output);
  add.choice("--format", "C's format, if its extension does not say", array_formats, options->format);
  add.choice("--dtype", "Convert the operands to this type", matmul::named_types, options->dtype);
  add.flag("--transpose-a", "Swap A's last two axes", options->transpose_a);
  add.flag("--transpose-b", "Swap B's last two axes", options->transpose_b);
  declare_input_options(add, options->reading);
  declare_force(add, options->force);
  add.group("Kernels");
  add.value("--kernel", "NAME|all", "Use this kernel; with --bench, all of them",
            [options](const std::string& name) { set_kernel(*options, name); });
  add.offer(names_in(matmul::kernels()));
  add.flag("--list-kernels", "List the kernels", options->list_kernels);
  add.flag("--bench", "Check against float64, then time beside the CPU", options->bench);
  add.flag("--tune", "Find and store this device's best tile shapes", options->tune);
  add.group("Random operands");
  add.count("--n", "Columns of B, and the default for the other sizes", options->n);
  add.count("--m", "Rows of A", options->m);
  add.count("--k", "Columns of A and rows of B", options->k);
  add.count("--seed", "The random seed; default 0", options->seed);
  return {[options](Job& job) { run_matmul(*options, job); }, [options](const Invocation&) { return options->tune; }};
}

}  // namespace

Subcommand matmul_subcommand() {
  return {"matmul", "Multiply matrices",
          "  gpuc matmul A B [-o C] [--transpose-a] [--transpose-b] [--dtype T]\n"
          "  gpuc matmul --n N [--m M] [--k K] [--seed S] [--bench] [-o C]\n"
          "  gpuc matmul --list-kernels | --tune",
          "  gpuc matmul a.npy b.npy -o c.npy --verify\n"
          "  gpuc matmul x.csv x.csv --transpose-a --dtype f32 | head\n"
          "  gpuc matmul --n 4096 --bench --kernel all",
          declare_matmul};
}

}  // namespace gpuc
