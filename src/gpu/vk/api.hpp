#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <vulkan/vulkan_core.h>

#include "base/error.hpp"

// Small helpers over Vulkan's C API.

namespace gpuc::vk {

class OutOfMemory : public Error {
 public:
  explicit OutOfMemory(const std::string& message) : Error(ErrorKind::Job, message) {}
};

/// Throws "cannot ACTION: REASON" for a failure, as the kind of Error that fits it.
void check(VkResult result, std::string_view action);

/// Owns an object that belongs to a device, which must outlive it.
template <class T, auto destroy>
class Handle {
 public:
  Handle() = default;
  Handle(VkDevice device, T object) : device_(device), object_(object) {}
  Handle(Handle&& other) noexcept : device_(other.device_), object_(std::exchange(other.object_, VK_NULL_HANDLE)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(object_, other.object_);
    return *this;
  }
  ~Handle() {
    if (object_ != VK_NULL_HANDLE) destroy(device_, object_, nullptr);
  }

  /// Calls a function of the usual vkCreate... form.
  template <class Create, class Info>
  Handle(VkDevice device, Create create, const Info& info, std::string_view action) : device_(device) {
    T object = VK_NULL_HANDLE;
    check(create(device, &info, nullptr, &object), action);
    object_ = object;
  }

  T get() const { return object_; }
  const T* address() const { return &object_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  T object_ = VK_NULL_HANDLE;
};

/// Runs a query that is called once for its count and once for its items. `blank` carries an sType, if T has one.
template <class T, class Query>
std::vector<T> enumerate(const Query& query, const T& blank = {}) {
  std::uint32_t count = 0;
  query(&count, nullptr);
  std::vector<T> items(count, blank);
  if (count > 0) query(&count, items.data());
  items.resize(count);
  return items;
}

/// Puts `extension` on the pNext chain of `head`.
template <class Head, class Extension>
void chain(Head& head, Extension& extension) {
  extension.pNext = const_cast<VkBaseOutStructure*>(static_cast<const VkBaseOutStructure*>(head.pNext));
  head.pNext = &extension;
}

}  // namespace gpuc::vk
