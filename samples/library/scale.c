/* cc scale.c $(pkg-config --cflags --libs gpuc) */
#include <gpuc/gpuc.h>
#include <stdio.h>

static const char* const source =
    "layout(local_size_x = 128) in;\n"
    "layout(push_constant) uniform Constants { float factor; };\n"
    "layout(binding = 0) buffer Values { float v[]; };\n"
    "void main() { if (gl_GlobalInvocationID.x < v.length()) v[gl_GlobalInvocationID.x] *= factor; }\n";

int main(void) {
  float values[] = {1, 2, 3};
  const float factor = 2.5F;
  const size_t threads[] = {3, 1, 1};
  gpuc_context* gpu = NULL;
  gpuc_tensor* tensor = NULL;
  gpuc_kernel* kernel = NULL;

  const int failed = gpuc_open(NULL, &gpu) || gpuc_compile(gpu, source, &kernel) ||
                     gpuc_tensor_create(gpu, GPUC_F32, threads, 1, &tensor) ||
                     gpuc_tensor_write(tensor, (const uint8_t*)values, sizeof values) ||
                     gpuc_dispatch(kernel, &tensor, 1, threads, (const uint8_t*)&factor, sizeof factor) ||
                     gpuc_tensor_read(tensor, (uint8_t*)values, sizeof values);
  if (failed) {
    fprintf(stderr, "%s\n", gpuc_last_error());
  } else {
    printf("%g %g %g\n", values[0], values[1], values[2]);
  }

  gpuc_kernel_destroy(kernel);
  gpuc_tensor_destroy(tensor);
  gpuc_close(gpu);
  return failed;
}
