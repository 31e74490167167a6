#include "commands/devices.hpp"

#include <algorithm>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "devices/bench.hpp"
#include "runtime/json.hpp"
#include "term/table.hpp"

namespace gpuc {
namespace {

struct Listing {
  DeviceInfo info;
  bool is_default = false;
  std::optional<devices::Rates> rates;
};

Json as_json(const Listing& listing) {
  const DeviceInfo& device = listing.info;
  const DeviceLimits& limits = device.limits;
  Json json{{"index", device.index},
            {"name", device.name},
            {"type", name_of(device.type)},
            {"default", listing.is_default},
            {"driver", device.driver},
            {"api_version", device.api_version},
            {"memory", device.memory},
            {"subgroup_size", device.subgroup_size},
            {"fp16", device.fp16},
            {"fp64", device.fp64},
            {"int8", device.int8},
            {"int64", device.int64},
            {"tensor_cores", !device.tensor_cores.empty()},
            {"timestamps", device.timestamps},
            {"limits",
             {{"buffer_range", limits.buffer_range},
              {"shared_memory", limits.shared_memory},
              {"push_constants", limits.push_constants},
              {"invocations", limits.invocations},
              {"workgroup_size", limits.workgroup_size},
              {"workgroup_count", limits.workgroup_count}}}};
  for (const auto& [type, shape] : device.tensor_cores)
    json["tensor_shapes"][std::string(name_of(type))] = {shape.m, shape.n, shape.k};
  if (!device.why_no_tensor_cores.empty()) json["why_no_tensor_cores"] = device.why_no_tensor_cores;
  if (!device.why_unusable.empty()) json["why_unusable"] = device.why_unusable;
  if (const auto& rates = listing.rates) {
    json["bench"] = {{"copy_gbps", rates->copy_gbps},
                     {"upload_gbps", rates->upload_gbps},
                     {"download_gbps", rates->download_gbps},
                     {"dispatch_ms", rates->dispatch_ms},
                     {"f32_gflops", rates->f32_gflops},
                     {"f16_gflops", or_null(rates->f16_gflops)},
                     {"f64_gflops", or_null(rates->f64_gflops)},
                     {"tensor_f16_gflops", or_null(rates->tensor_f16_gflops)}};
  }
  return json;
}

void add_rates(Table& table, const devices::Rates& rates) {
  table.add({"copy", fmt::format("{:.1f} GB/s, read plus written", rates.copy_gbps)});
  table.add({"transfers", fmt::format("{:.1f} GB/s up, {:.1f} GB/s down", rates.upload_gbps, rates.download_gbps)});
  table.add({"dispatch and wait", fmt::format("{:.3f} ms", rates.dispatch_ms)});
  const auto add_peak = [&](const char* name, const std::optional<double>& gflops) {
    if (gflops) table.add({name, fmt::format("{:.1f} GFLOP/s", *gflops)});
  };
  add_peak("peak f32", rates.f32_gflops);
  add_peak("peak f16", rates.f16_gflops);
  add_peak("peak f64", rates.f64_gflops);
  add_peak("peak tensor f16", rates.tensor_f16_gflops);
}

std::string as_text(const Listing& listing) {
  const DeviceInfo& device = listing.info;
  const DeviceLimits& limits = device.limits;
  const std::string title =
      fmt::format("{}: {}{}\n", device.index, printable(device.name), listing.is_default ? " (default)" : "");
  Table table;
  table.add({"type", std::string(name_of(device.type))});
  if (!device.why_unusable.empty()) {
    table.add({"unusable", device.why_unusable});
    return title + table.render("   ");
  }
  const auto yes_no = [](bool has) { return has ? "yes" : "no"; };
  const auto triple = [](const std::array<std::uint32_t, 3>& v) { return fmt::format("{}x{}x{}", v[0], v[1], v[2]); };
  std::vector<std::string> shapes;
  shapes.reserve(device.tensor_cores.size());
  for (const auto& [type, shape] : device.tensor_cores) {
    shapes.push_back(fmt::format("{} {}", name_of(type), triple({shape.m, shape.n, shape.k})));
  }
  table.add({"driver", fmt::format("{}, Vulkan {}", device.driver, device.api_version)});
  table.add({"memory", format_size(device.memory)});
  table.add({"subgroup size", std::to_string(device.subgroup_size)});
  table.add({"arithmetic", fmt::format("fp16 {}, fp64 {}, int8 {}, int64 {}", yes_no(device.fp16), yes_no(device.fp64),
                                       yes_no(device.int8), yes_no(device.int64))});
  table.add({"tensor cores", shapes.empty() ? "no: " + device.why_no_tensor_cores : "yes, " + join(shapes, ", ")});
  table.add({"largest buffer range", format_size(limits.buffer_range)});
  table.add({"largest workgroup",
             fmt::format("{} invocations, {} shared", limits.invocations, format_size(limits.shared_memory))});
  table.add({"largest grid", triple(limits.workgroup_count) + " workgroups"});
  if (listing.rates) add_rates(table, *listing.rates);
  return title + table.render("   ");
}

// The list is what a user needs when their choice of device is wrong, so a wrong choice does not stop it.
std::optional<std::size_t> default_index(const std::vector<DeviceInfo>& devices, const DevicesOptions& options,
                                         Job& job) {
  if (job.cpu_was_asked()) return std::nullopt;
  try {
    return choose_device(devices, job.options.device.choice).index;
  } catch (const Error& error) {
    if (options.bench) throw;
    if (std::holds_alternative<DeviceIndex>(job.options.device.choice) ||
        std::holds_alternative<DeviceName>(job.options.device.choice)) {
      job.log.notice(error.what());
    }
    return std::nullopt;
  }
}

}  // namespace

void run_devices(const DevicesOptions& options, Job& job) {
  if (options.bench && job.cpu_was_asked())
    fail_usage("--bench measures Vulkan devices, so it cannot go with --device cpu");
  const std::vector<DeviceInfo> devices = profiled(job.profiler(), "start-up", list_devices);
  const std::optional<std::size_t> chosen = default_index(devices, options, job);
  const bool bench_all = job.options.device.kind == DeviceRequest::Kind::Auto;
  const auto is_hardware = [](const DeviceInfo& d) { return d.type != DeviceType::Software && d.why_unusable.empty(); };

  Json list = Json::array();
  for (const DeviceInfo& device : devices) {
    Listing listing{device, device.index == chosen};
    if (options.bench && (listing.is_default || (bench_all && is_hardware(device)))) {
      throw_if_cancelled(job.call.stop);
      ContextOptions context = job.runtime.options();
      context.device = DeviceIndex{device.index};
      listing.rates = devices::measure(Context(context));
    }
    if (job.options.json) {
      list.push_back(as_json(listing));
    } else {
      job.print((device.index > 0 ? "\n" : "") + as_text(listing));
    }
  }
  if (job.options.json) job.print(json_line({{"devices", list}}));
  if (std::ranges::none_of(devices, is_hardware)) {
    job.log.notice(fmt::format("no {} device: {}", devices.empty() ? "Vulkan" : "hardware", missing_hardware_advice()));
  }
}

}  // namespace gpuc
