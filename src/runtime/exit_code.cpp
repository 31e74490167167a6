#include "runtime/exit_code.hpp"

#include "base/host_memory.hpp"
#include "runtime/job.hpp"

namespace gpuc {
namespace {

// Libraries and drivers that cannot map their memory seldom say that this is why they failed.
std::string with_limit(const std::string& message) {
  const std::string advice = address_space_advice();
  return advice.empty() || message.ends_with(advice) ? message : message + "; " + advice;
}

}  // namespace

ExitCode reporting_errors(const Invocation& call, const std::function<ExitCode()>& work) {
  Log log(call.err, Verbosity::Quiet, call.stop);
  try {
    return work();
  } catch (const AlreadyReported&) {
    return ExitCode::Failed;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::ClosedPipe) return ExitCode::ClosedPipe;
    if (error.kind() == ErrorKind::Cancelled) return ExitCode::Cancelled;
    const std::string_view message = error.what();
    const bool is_about_memory =
        message.find("memory") != std::string_view::npos || message.find("map segment") != std::string_view::npos;
    log.error(is_about_memory || error.kind() == ErrorKind::Device ? with_limit(error.what()) : error.what());
    if (error.kind() == ErrorKind::Usage) return ExitCode::Usage;
    if (error.kind() == ErrorKind::Device) return ExitCode::NoDevice;
  } catch (const std::bad_alloc&) {
    log.error(with_limit("out of memory"));
  } catch (const std::system_error& error) {
    const bool lacks_a_thread = error.code() == std::errc::resource_unavailable_try_again;
    log.error(lacks_a_thread ? with_limit("cannot start a thread") : error.what());
  } catch (const std::exception& error) {
    log.error(error.what());
  }
  return ExitCode::Failed;
}

}  // namespace gpuc
