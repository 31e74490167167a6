#include "serve/message.hpp"

#include <array>
#include <cerrno>

#include <poll.h>
#include <sys/socket.h>

#include "base/byte_reader.hpp"
#include "base/text.hpp"
#include "base/timing.hpp"

namespace gpuc::serve {
namespace {

constexpr std::size_t most_descriptors = 3;

struct SocketMessage {
  explicit SocketMessage(MutableBytes bytes) : data{bytes.data(), bytes.size()} {}
  SocketMessage(const SocketMessage&) = delete;
  SocketMessage& operator=(const SocketMessage&) = delete;

  iovec data;
  alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(most_descriptors * sizeof(int))> control{};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

bool receive(const Descriptor& socket, MutableBytes into, std::vector<Descriptor>& descriptors, int timeout_ms) {
  for (const Stopwatch watch; !into.empty();) {
    pollfd request{socket.get(), POLLIN, 0};
    const int ready = poll(&request, 1, std::max(timeout_ms - static_cast<int>(watch.elapsed_ms()), 0));
    SocketMessage message(into);
    const ssize_t count = ready > 0 ? recvmsg(socket.get(), &message.header, MSG_CMSG_CLOEXEC) : ready;
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    for (cmsghdr* part = CMSG_FIRSTHDR(&message.header); part; part = CMSG_NXTHDR(&message.header, part)) {
      if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS) continue;
      for (const int number : view_as<int>({CMSG_DATA(part), part->cmsg_len - CMSG_LEN(0)}))
        descriptors.emplace_back(number);
    }
    if (descriptors.size() > most_descriptors) return false;
    into = into.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace

bool send_message(const Descriptor& socket, const std::vector<std::string>& words, std::span<const int> descriptors) {
  const std::string body = join(words, std::string(1, '\0')) + '\0';
  if (body.size() > max_message_bytes) return false;
  Bytes bytes;
  bytes.reserve(sizeof(std::uint32_t) + body.size());
  append_integer(bytes, narrow<std::uint32_t>(body.size()));
  append(bytes, body);
  for (MutableBytes rest = bytes; !rest.empty();) {
    SocketMessage message(rest);
    cmsghdr* part = CMSG_FIRSTHDR(&message.header);
    part->cmsg_len = CMSG_LEN(descriptors.size_bytes());
    part->cmsg_level = SOL_SOCKET;
    part->cmsg_type = SCM_RIGHTS;
    std::ranges::copy(bytes_of(descriptors), CMSG_DATA(part));
    message.header.msg_controllen = descriptors.empty() ? 0 : CMSG_SPACE(descriptors.size_bytes());
    const ssize_t count = sendmsg(socket.get(), &message.header, MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    descriptors = {};
    rest = rest.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

std::optional<Message> receive_message(const Descriptor& socket, int timeout_ms) {
  Message message;
  std::array<std::uint8_t, 4> length{};
  if (!receive(socket, length, message.descriptors, timeout_ms)) return std::nullopt;
  const std::size_t size = ByteReader(length).read<std::uint32_t>();
  if (size == 0 || size > max_message_bytes) return std::nullopt;
  Bytes body(size);
  if (!receive(socket, body, message.descriptors, timeout_ms) || body.back() != 0) return std::nullopt;
  for (const std::string_view word : split(text_of(body).substr(0, size - 1), '\0')) message.words.emplace_back(word);
  return message;
}

}  // namespace gpuc::serve
