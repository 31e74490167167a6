#include "commands/matmul.hpp"

#include <algorithm>

#include "cli/subcommands.hpp"

namespace gpuc {
namespace {

constexpr std::array<Named<DType>, 1> product_types{{{"f32", DType::F32}}};

void set_kernel(MatmulOptions& options, const std::string& name) {
  const auto table = matmul::kernels();
  const auto kernel = std::ranges::find(table, name, &matmul::KernelEntry::name);
  options.kernel = kernel == table.end() ? nullptr : &*kernel;
  options.all_kernels = name == "all";
  if (!options.kernel && !options.all_kernels)
    fail_usage("expected {} or all, not '{}'", join(names_in(table), ", "), name);
}

Command declare(Options& add) {
  const auto options = std::make_shared<MatmulOptions>();
  add.positionals("ARRAY", "A and B", options->inputs);
  add.value("-o,--output", "FILE", "Where C goes; for files, CSV on stdout by default", options->output);
  add.choice("--format", "C's format, if its extension does not say", array_formats, options->format);
  add.choice("--dtype", "Convert the operands to this type", product_types, options->dtype);
  add.value("--kernel", "NAME|all", "Use this kernel; with --bench, all of them",
            [options](const std::string& name) { set_kernel(*options, name); });
  add.flag("--list-kernels", "List the kernels", options->list_kernels);
  add.flag("--bench", "Check against float64, then time beside the CPU", options->bench);
  add.group("Random operands");
  add.count("--n", "Columns of B, and the default for the other sizes", options->n);
  add.count("--m", "Rows of A", options->m);
  add.count("--k", "Columns of A and rows of B", options->k);
  add.count("--seed", "Default 0", options->seed);
  return [options](Job& job) { run_matmul(*options, job); };
}

}  // namespace

Subcommand matmul_subcommand() {
  return {"matmul", "Multiply matrices",
          "  gpuc matmul A.npy B.npy [-o C]\n"
          "  gpuc matmul --n N [--m M] [--k K] [--seed S] [--bench] [-o C]",
          "  gpuc matmul a.npy b.npy -o c.npy --verify\n"
          "  gpuc matmul a.npy b.npy --dtype f32 | head\n"
          "  gpuc matmul --n 4096 --bench --kernel all",
          declare};
}

}  // namespace gpuc
