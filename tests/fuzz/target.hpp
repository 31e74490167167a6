#pragma once

#include <string>
#include <vector>

#include "base/fail.hpp"
#include "base/input.hpp"

// Each parser, as a function of any bytes. libFuzzer drives them in gpuc_fuzz, and the tests replay their seeds.

namespace gpuc::fuzz {

struct Target {
  std::string_view name;
  /// It may throw an Error, to refuse the input. Anything else that it throws is a finding.
  void (*run)(std::string_view input);
  std::vector<std::string> (*seeds)();  ///< Inputs that it accepts.
  bool needs_device = false;
};

std::vector<Target> array_targets();
std::vector<Target> archive_targets();
std::vector<Target> picture_targets();
std::vector<Target> decoder_targets();
std::vector<Target> command_targets();
std::vector<Target> shader_targets();
std::vector<Target> all_targets();

/// Whether the target accepted the input.
bool feed(const Target& target, std::string_view input);

/// An assertion: throws std::logic_error, which counts as a finding, unless `holds`.
void require(bool holds, const char* claim);

/// A file in memory.
Input file_of(std::string_view contents);

}  // namespace gpuc::fuzz
