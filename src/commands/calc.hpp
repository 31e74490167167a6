#pragma once

#include "commands/calc/request.hpp"

namespace gpuc {

struct CalcOptions {
  std::vector<std::string> words;  ///< The expression, and then NAME=FILE for each input.
  calc::Request request;           ///< With --request, what a request leaves out.
  std::optional<std::string> request_file;
};

void run_calc(const CalcOptions& options, Job& job);

}  // namespace gpuc
