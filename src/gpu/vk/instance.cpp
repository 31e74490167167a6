#include "gpu/vk/instance.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/checked.hpp"

namespace gpuc::vk {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

[[maybe_unused]] bool offers(const char* layer, std::string_view name) {
  const auto extensions = enumerate<VkExtensionProperties>(
      [&](auto* count, VkExtensionProperties* items) { vkEnumerateInstanceExtensionProperties(layer, count, items); });
  return std::ranges::any_of(extensions, [&](const auto& extension) { return name == extension.extensionName; });
}

// The structures that turn on the validation layer's synchronisation checks and route its messages to a sink.
struct ValidationRequest {
  explicit ValidationRequest(ValidationSink& sink) {
    messenger.messageSeverity =
        VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
    messenger.messageType =
        VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT;
    messenger.pUserData = &sink;
    messenger.pfnUserCallback = [](auto /*severity*/, auto type, const auto* data, auto* receiver) -> VkBool32 {
      // Old layers advise another layout for each copy to or from an image. Textures keep the general one by design.
      const std::string_view id = data->pMessageIdName ? data->pMessageIdName : "";
      if (type == VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT && id.ends_with("InvalidImageLayout"))
        return VK_FALSE;
      (*static_cast<ValidationSink*>(receiver))(data->pMessage);
      return VK_FALSE;
    };
  }

  void attach(VkInstanceCreateInfo& info, std::vector<const char*>& extensions) {
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &validation_layer;
    extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    chain(info, messenger);
#ifdef VK_EXT_layer_settings
    if (offers(validation_layer, VK_EXT_LAYER_SETTINGS_EXTENSION_NAME)) {
      extensions.push_back(VK_EXT_LAYER_SETTINGS_EXTENSION_NAME);
      chain(info, settings);
      return;
    }
#endif
    extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
    chain(info, features);
  }

  VkDebugUtilsMessengerCreateInfoEXT messenger{VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT};
  static constexpr auto synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &synchronisation};
#ifdef VK_EXT_layer_settings
  // Without the second of these, recent layers do not look at what shaders read and write.
  static constexpr VkBool32 on = VK_TRUE;
  static constexpr std::array<VkLayerSettingEXT, 2> switches{{
      {validation_layer, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on},
      {validation_layer, "syncval_shader_accesses_heuristic", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on},
  }};
  VkLayerSettingsCreateInfoEXT settings{VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, nullptr, switches.size(),
                                        switches.data()};
#endif
};

// The loader unloads its drivers with the last instance, and NVIDIA's stops loading after some dozens of such rounds.
// So a process that comes back for a second instance also creates one that it never destroys.
void keep_drivers_loaded(const VkApplicationInfo& application) {
  static std::atomic<std::size_t> instances = 0;
  static VkInstance anchor = VK_NULL_HANDLE;
  if (++instances != 2) return;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  vkCreateInstance(&info, nullptr, &anchor);
}

}  // namespace

Instance::Instance(ValidationSink validation) : validation_(std::move(validation)) {
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "gpuc", .apiVersion = VK_API_VERSION_1_2};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  // Drivers such as MoltenVK are hidden without this. The loader implements it, and asking first would load every
  // driver twice, so we ask only by trying.
  info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
  std::vector<const char*> extensions{VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME};
  ValidationRequest request(validation_);
  if (validation_) request.attach(info, extensions);

  VkInstance instance = VK_NULL_HANDLE;
  const auto create = [&] {
    info.enabledExtensionCount = narrow<std::uint32_t>(extensions.size());
    info.ppEnabledExtensionNames = extensions.data();
    return vkCreateInstance(&info, nullptr, &instance);
  };
  VkResult result = create();
  if (result == VK_ERROR_EXTENSION_NOT_PRESENT) {
    info.flags = 0;
    extensions.erase(extensions.begin());
    result = create();
  }
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) return;
  check(result, "start Vulkan");
  instance_.reset(instance);
  keep_drivers_loaded(application);

  if (validation_) {
    request.messenger.pNext = nullptr;
    const auto listen = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
    check(listen(instance, &request.messenger, nullptr, &instance_.get_deleter().messenger), "start validation");
  }
  // This fails, leaving none, when drivers are installed but find no card.
  const auto handles = enumerate<VkPhysicalDevice>([&](auto* count, VkPhysicalDevice* items) {
    if (vkEnumeratePhysicalDevices(instance, count, items) < VK_SUCCESS) *count = 0;
  });
  for (VkPhysicalDevice handle : handles) devices_.push_back(inspect(instance, handle, devices_.size()));
}

std::vector<DeviceInfo> Instance::device_infos() const {
  std::vector<DeviceInfo> infos;
  infos.reserve(devices_.size());
  for (const PhysicalDevice& device : devices_) infos.push_back(device.info);
  return infos;
}

void Instance::Destroy::operator()(VkInstance instance) const {
  if (messenger != VK_NULL_HANDLE) {
    reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT"))(instance, messenger, nullptr);
  }
  vkDestroyInstance(instance, nullptr);
}

}  // namespace gpuc::vk
