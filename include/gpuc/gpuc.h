/* gpuc's C interface: GLSL kernels and matrix products on any Vulkan device.
 *
 * Any thread may call any function, on any object, except that nothing may use an object while or after it is
 * destroyed. Work on one context behaves as if run in the order of the calls. Objects may be destroyed in any order:
 * each keeps alive what it needs. No exception crosses this interface. */
#ifndef GPUC_H
#define GPUC_H

#include <stddef.h>
#include <stdint.h>

#define GPUC_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* The same as the program's exit codes.
 * After any but GPUC_OK, gpuc_last_error() has the cause, and no object was created. */
typedef enum gpuc_status {
  GPUC_OK = 0,
  GPUC_FAILED = 1,   /* Bad input, or work that failed. */
  GPUC_MISUSED = 2,  /* Such as a null pointer. */
  GPUC_NO_DEVICE = 3 /* There is none, or it was lost, and then it stays lost. */
} gpuc_status;

typedef enum gpuc_dtype {
  GPUC_U8 = 1,
  GPUC_I8 = 2,
  GPUC_U16 = 3,
  GPUC_I16 = 4,
  GPUC_U32 = 5,
  GPUC_I32 = 6,
  GPUC_U64 = 7,
  GPUC_I64 = 8,
  GPUC_F16 = 9,
  GPUC_BF16 = 10,
  GPUC_F32 = 11,
  GPUC_F64 = 12
} gpuc_dtype;

typedef struct gpuc_context gpuc_context;
typedef struct gpuc_tensor gpuc_tensor;
typedef struct gpuc_kernel gpuc_kernel;

GPUC_API const char* gpuc_version(void);

/* The cause of this thread's last failure, in one line. It is valid until this thread's next failure. */
GPUC_API const char* gpuc_last_error(void);

/* `device` is "gpu", "vulkan", an index or part of a name. Null means GPUC_DEVICE, or else the best there is. */
GPUC_API gpuc_status gpuc_open(const char* device, gpuc_context** context);
GPUC_API void gpuc_close(gpuc_context* context);
GPUC_API const char* gpuc_device_name(const gpuc_context* context);

/* A dense row-major array in device memory. Its contents are undefined until written. */
GPUC_API gpuc_status gpuc_tensor_create(gpuc_context* context, gpuc_dtype dtype, const size_t* shape, size_t rank,
                                        gpuc_tensor** tensor);
GPUC_API void gpuc_tensor_destroy(gpuc_tensor* tensor);
GPUC_API gpuc_dtype gpuc_tensor_dtype(const gpuc_tensor* tensor);
GPUC_API size_t gpuc_tensor_rank(const gpuc_tensor* tensor);
GPUC_API const size_t* gpuc_tensor_shape(const gpuc_tensor* tensor);

/* `size` is that of the whole tensor, in bytes. Reading waits for earlier work. */
GPUC_API gpuc_status gpuc_tensor_write(gpuc_tensor* tensor, const uint8_t* bytes, size_t size);
GPUC_API gpuc_status gpuc_tensor_read(const gpuc_tensor* tensor, uint8_t* bytes, size_t size);

/* A compute shader, which may include "common/...". Its accesses are kept within its buffers. */
GPUC_API gpuc_status gpuc_compile(gpuc_context* context, const char* glsl, gpuc_kernel** kernel);
GPUC_API void gpuc_kernel_destroy(gpuc_kernel* kernel);

/* Starts the kernel without waiting. The tensors go to its buffers in order of their binding numbers. `threads` counts
 * invocations along three axes, and is rounded up to whole workgroups. `push` may be null if `push_size` is 0. A tensor
 * is bound as its bytes, with no conversion to the type that the kernel declares. */
GPUC_API gpuc_status gpuc_dispatch(gpuc_kernel* kernel, gpuc_tensor* const* tensors, size_t count,
                                   const size_t threads[3], const uint8_t* push, size_t push_size);

/* Waits for all the work that has been started on the context. */
GPUC_API gpuc_status gpuc_wait(gpuc_context* context);

/* A new tensor of what NumPy's a @ b gives. Both are of one type: f16, bf16, f32, f64, i8, or an integer of 32 or 64
 * bits. Types narrower than 32 bits sum and return in 32. */
GPUC_API gpuc_status gpuc_matmul(const gpuc_tensor* a, const gpuc_tensor* b, gpuc_tensor** product);

#ifdef __cplusplus
}
#endif

#endif
