#include <cstdlib>

#include <gpuc/gpuc.h>

#include "base/fail.hpp"
#include "base/user_folders.hpp"
#include "gpu/context.hpp"
#include "matmul/resident.hpp"

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
struct gpuc_context {
  gpuc::Context gpu;
};

struct gpuc_tensor {
  gpuc::Context gpu;
  gpuc::Tensor tensor;
};

struct gpuc_kernel {
  gpuc::Context gpu;
  gpuc::Kernel kernel;
};
// NOLINTEND(readability-identifier-naming)

namespace {

using namespace gpuc;

static_assert(GPUC_U8 == static_cast<int>(DType::U8) && GPUC_F64 == static_cast<int>(DType::F64));

thread_local std::array<char, 1024> last_error;

gpuc_status failure(gpuc_status status, std::string_view message) noexcept {
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return status;
}

gpuc_status status_of(ErrorKind kind) noexcept {
  if (kind == ErrorKind::Device) return GPUC_NO_DEVICE;
  return kind == ErrorKind::Usage ? GPUC_MISUSED : GPUC_FAILED;
}

// `given` is whether no pointer that the work needs is null.
template <class Work>
gpuc_status guarded(bool given, const Work& work) noexcept {
  if (!given) return failure(GPUC_MISUSED, "an argument is null");
  try {
    work();
    return GPUC_OK;
  } catch (const Error& error) {
    return failure(status_of(error.kind()), error.what());
  } catch (const std::exception& error) {
    return failure(GPUC_FAILED, error.what());
  }
}

std::optional<std::string> variable(std::string_view name) {
  const char* value = std::getenv(std::string(name).c_str());
  return value && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace

const char* gpuc_version() { return GPUC_VERSION; }

const char* gpuc_last_error() { return last_error.data(); }

gpuc_status gpuc_open(const char* device, gpuc_context** context) {
  return guarded(context, [&] {
    *context = new gpuc_context{
        Context({.device = parse_device_choice(device ? device : variable("GPUC_DEVICE").value_or("auto")),
                 .cache_folder = user_cache_folder(variable)})};
  });
}

void gpuc_close(gpuc_context* context) { delete context; }

const char* gpuc_device_name(const gpuc_context* context) { return context ? context->gpu.info().name.c_str() : ""; }

gpuc_status gpuc_tensor_create(gpuc_context* context, gpuc_dtype dtype, const size_t* shape, size_t rank,
                               gpuc_tensor** tensor) {
  return guarded(context && tensor && (shape || rank == 0), [&] {
    if (dtype < GPUC_U8 || dtype > GPUC_F64) fail_usage("there is no such type");
    *tensor = new gpuc_tensor{context->gpu, context->gpu.tensor(static_cast<DType>(dtype), Shape(shape, shape + rank))};
  });
}

void gpuc_tensor_destroy(gpuc_tensor* tensor) { delete tensor; }

gpuc_dtype gpuc_tensor_dtype(const gpuc_tensor* tensor) {
  return tensor ? static_cast<gpuc_dtype>(tensor->tensor.dtype()) : GPUC_U8;
}

size_t gpuc_tensor_rank(const gpuc_tensor* tensor) { return tensor ? tensor->tensor.shape().size() : 0; }

const size_t* gpuc_tensor_shape(const gpuc_tensor* tensor) { return tensor ? tensor->tensor.shape().data() : nullptr; }

gpuc_status gpuc_tensor_write(gpuc_tensor* tensor, const uint8_t* bytes, size_t size) {
  return guarded(tensor && (bytes || size == 0), [&] { tensor->tensor.write({bytes, size}); });
}

gpuc_status gpuc_tensor_read(const gpuc_tensor* tensor, uint8_t* bytes, size_t size) {
  return guarded(tensor && (bytes || size == 0), [&] { tensor->tensor.read({bytes, size}); });
}

gpuc_status gpuc_compile(gpuc_context* context, const char* glsl, gpuc_kernel** kernel) {
  return guarded(context && glsl && kernel,
                 [&] { *kernel = new gpuc_kernel{context->gpu, context->gpu.compile(glsl, {.robust = true})}; });
}

void gpuc_kernel_destroy(gpuc_kernel* kernel) { delete kernel; }

gpuc_status gpuc_dispatch(gpuc_kernel* kernel, gpuc_tensor* const* tensors, size_t count, const size_t* threads,
                          const uint8_t* push, size_t push_size) {
  return guarded(kernel && (tensors || count == 0) && threads && (push || push_size == 0), [&] {
    std::vector<Tensor> bound;
    for (const gpuc_tensor* tensor : std::span(tensors, count)) {
      if (!tensor) fail_usage("a tensor is null");
      bound.push_back(tensor->tensor);
    }
    kernel->gpu.dispatch(
        kernel->kernel, bound,
        {.threads = Extent(threads[0], threads[1], threads[2]), .push = PushConstants::of_bytes({push, push_size})});
  });
}

gpuc_status gpuc_wait(gpuc_context* context) {
  return guarded(context, [&] { context->gpu.wait(); });
}

gpuc_status gpuc_matmul(const gpuc_tensor* a, const gpuc_tensor* b, gpuc_tensor** product) {
  return guarded(a && b && product,
                 [&] { *product = new gpuc_tensor{a->gpu, matmul::multiply(a->gpu, a->tensor, b->tensor)}; });
}
