#pragma once

#include "run/options.hpp"

namespace gpuc::kernel {

/// One kernel of a chain, as far as SPIR-V.
struct Pass {
  PassOptions options;
  ShaderSource source;
  std::shared_ptr<const CompiledShader> shader;

  const Reflection& reflection() const { return shader->reflection; }

  /// For messages. Several passes may come from one file.
  std::string title() const { return source.entry.empty() ? source.name : source.name + " (" + source.entry + ")"; }
};

/// Where each kernel is. One that another's #! line names lies beside that one, so such a command runs from any folder.
std::vector<std::string> kernel_paths(const RunOptions& options, const Invocation& call);

/// A file's contents as a kernel, in the language that the options, the contents or the name give.
ShaderSource as_kernel(ShaderSource file, const PassOptions& options);

/// `files` are the kernels' contents, as they were read.
std::vector<Pass> translate(std::span<const PassOptions> options, std::span<const ShaderSource> files,
                            ShaderCompiler& compiler);

/// The specialisation constants among the pass's settings.
std::vector<Constant> constants_of(const Pass& pass);

/// Null if the kernel has none of that name or id.
const SpecializationConstant* find_constant(const Reflection& reflection, std::string_view name);

/// The value of --set NAME=TEXT.
Array parse_numbers(const std::string& name, const std::string& text, DType dtype);

}  // namespace gpuc::kernel
