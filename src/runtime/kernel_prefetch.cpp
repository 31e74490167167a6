#include "runtime/kernel_prefetch.hpp"

#include <system_error>

#include "base/host_memory.hpp"

namespace gpuc {
namespace {

void prefetch_kernel(Job& job, const KernelRequest& request) try {
  job.runtime.compiler().compile(request.source, request.options.defines);
  if (!job.on_cpu()) job.runtime.gpu().compile(request);
} catch (const std::exception&) {
  return;
}

}  // namespace

// A server most likely has them already. Where address space is limited, threads could take what the job needs.
KernelPrefetch::KernelPrefetch(Job& job, std::vector<KernelRequest> requests) {
  constexpr std::size_t most_threads = 32;
  if (job.runtime.is_served() || address_space_limit()) return;
  requests.resize(std::min(requests.size(), most_threads));
  try {
    for (KernelRequest& request : requests) threads_.emplace_back(prefetch_kernel, std::ref(job), std::move(request));
  } catch (const std::system_error&) {
    return;  // At the limit on threads, the job compiles the rest itself.
  }
}

}  // namespace gpuc
