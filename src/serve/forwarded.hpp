#pragma once

#include "io/invocation.hpp"
#include "serve/message.hpp"

namespace gpuc::serve {

/// What must be alike in a client and a server: the build, the view of the files, and the choice of Vulkan drivers.
std::string identity_of(const Invocation& call);

/// The words of a `run` message.
std::vector<std::string> run_message(const std::vector<std::string>& arguments, const Invocation& call);

/// A client's command, as the server has it from a `run` message.
/// It owns the client's stdin, stdout and stderr, whose numbers `call` borrows.
struct Forwarded {
  /// Nothing if it is malformed.
  static std::optional<Forwarded> from(Message message, pid_t client);

  /// Lets go of the client's pipes, so that their other ends need not wait for a job that is stuck in the driver.
  void hang_up() const;

  std::string identity;
  std::vector<std::string> arguments;
  std::vector<Descriptor> streams;
  Invocation call;
  std::vector<std::string> words;  ///< Of the message.
};

}  // namespace gpuc::serve
