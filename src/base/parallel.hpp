#pragma once

#include <cstddef>
#include <functional>

namespace gpuc {

/// The cores that this process may run on.
std::size_t available_threads();

/// Calls `work(i)` for each i below `count`, on at most `threads` threads, the caller's among them. After a call
/// throws, no more are started, and the first exception is rethrown.
void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

/// As parallel_for, over consecutive ranges of at most `grain` items: `work(begin, end)`.
void parallel_ranges(std::size_t count, std::size_t grain, std::size_t threads,
                     const std::function<void(std::size_t, std::size_t)>& work);

/// As parallel_for, but `work(i)` returns a function that finishes item i. Those run one at a time, in the order of i.
/// A thread waits for its turn, so at most `threads` results are held at once.
void parallel_in_order(std::size_t count, std::size_t threads,
                       const std::function<std::function<void()>(std::size_t)>& work);

}  // namespace gpuc
