#pragma once

#include "runtime/array_output.hpp"
#include "runtime/json.hpp"

namespace gpuc {

struct BufferOptions {
  std::vector<std::string> words;  ///< The verb, and what it takes.
  std::optional<DataFormat> format;
  std::optional<DType> dtype;
  InputOptions reading;
};

void run_buffer(const BufferOptions& options, Job& job);

/// The buffers, for a report, and that as a table.
Json describe_buffers(const BufferStore& buffers);
std::string buffer_table(const Json& buffers);

}  // namespace gpuc
