#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/checked.hpp"
#include "base/descriptor.hpp"
#include "base/limits.hpp"

// A message is a length of 32 bits, and then words that each end with a NUL. The first is its verb:
//
//     client                                        server
//     run IDENTITY DIRECTORY UMASK ENV... "" ARGS   accept, or decline REASON; stdio goes with the run
//     go                                            exit CODE
//     status                                        status JSON
//     stop                                          (closes when it has ended)
//
// A client that closes its end cancels its job. `stop` and `decline` must mean the same to every build.

namespace gpuc::serve {

struct Message {
  std::vector<std::string> words;  ///< There is at least one.
  std::vector<Descriptor> descriptors = {};

  bool is(std::string_view verb, std::size_t more_words = 0) const {
    return words[0] == verb && words.size() == more_words + 1;
  }
};

/// False if the other end has gone.
bool send_message(const Descriptor& socket, const std::vector<std::string>& words,
                  std::span<const int> descriptors = {});

/// Nothing if the other end has gone, takes longer than that, or sends nonsense.
std::optional<Message> receive_message(const Descriptor& socket, int timeout_ms);

}  // namespace gpuc::serve
