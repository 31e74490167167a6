#pragma once

#include "array/annotated.hpp"
#include "serve/message.hpp"

// A named buffer passes between the server and a worker as a copy, in a file in memory. The file holds a description
// in JSON, then the elements, and then any mask. The message's last word is the length of the description, which may
// itself be too long for a message.

namespace gpuc::serve {

/// Sends `words`, with that length after them. False if the other end has gone.
bool send_buffer(const Descriptor& socket, std::vector<std::string> words, const AnnotatedArray& buffer);

/// Puts the buffer of such a message on the device.
AnnotatedArray receive_buffer(Message message, const Context& gpu);

}  // namespace gpuc::serve
