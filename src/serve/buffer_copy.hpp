#pragma once

#include "array/annotated.hpp"
#include "serve/message.hpp"

// A named buffer passes between the server and a worker as a copy: a word that describes it, and a file in memory with
// its elements and then its mask.

namespace gpuc::serve {

/// Sends `words`, and that word after them. False if the other end has gone.
bool send_buffer(const Descriptor& socket, std::vector<std::string> words, const AnnotatedArray& buffer);

/// Puts the buffer of such a message on the device.
AnnotatedArray receive_buffer(Message message, const Context& gpu);

}  // namespace gpuc::serve
