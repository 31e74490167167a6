#pragma once

#include <functional>
#include <optional>

#include "io/array_file.hpp"

// Files of several named arrays: NumPy's .npz, and safetensors. Nothing in them is ever run or unpickled.

namespace gpuc {

enum class ContainerFormat { Npz, Safetensors };

/// By its start, which it does not consume, or else by its name.
std::optional<ContainerFormat> container_format_of(Input& input);

struct ContainedArray {
  std::string name;
  Shape shape = {};
  std::optional<DType> dtype = {};  ///< Nothing for a type that gpuc does not read.
};

/// Called for each array in turn. `open` is valid only during the call, though the array that it gives lasts. It throws
/// for a type that gpuc does not read.
using ContainerVisitor = std::function<void(const ContainedArray& entry, const std::function<Array()>& open)>;

void visit_container(Input input, ContainerFormat format, const ContainerVisitor& visit);
void visit_npz(Input input, const ContainerVisitor& visit);
void visit_safetensors(Input input, const ContainerVisitor& visit);

/// Opens the array of that name. With no name, the container must hold exactly one.
ArrayFile open_contained_array(Input input, ContainerFormat format, const std::optional<std::string>& name);

/// All that comes before the elements, in a safetensors file of one array.
Bytes safetensors_preamble(const std::string& name, DType dtype, const Shape& shape);

}  // namespace gpuc
