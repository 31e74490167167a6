#pragma once

namespace gpuc {

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2,fma,bmi,bmi2"), gnu::flatten]] void run_with_avx2(const Work& work) {
  work();
}
#endif

/// Runs `work` inlined, and compiled for wider vectors if this processor has them.
template <class Work>
void vectorised(const Work& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
    return run_with_avx2(work);
#endif
  work();
}

}  // namespace gpuc
