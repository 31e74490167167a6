#include "commands/exit_code.hpp"

#include "commands/job.hpp"

namespace gpuc {

ExitCode reporting_errors(const Invocation& call, const std::function<ExitCode()>& work) {
  Log log(call.err, Verbosity::Quiet, call.stop);
  try {
    return work();
  } catch (const AlreadyReported&) {
    return ExitCode::Failed;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::ClosedPipe) return ExitCode::ClosedPipe;
    if (error.kind() == ErrorKind::Cancelled) return ExitCode::Cancelled;
    log.error(error.what());
    if (error.kind() == ErrorKind::Usage) return ExitCode::Usage;
    if (error.kind() == ErrorKind::Device) return ExitCode::NoDevice;
  } catch (const std::bad_alloc&) {
    log.error("out of memory");
  } catch (const std::exception& error) {
    log.error(error.what());
  }
  return ExitCode::Failed;
}

}  // namespace gpuc
