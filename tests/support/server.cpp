#include "support/server.hpp"

#include <cstdlib>
#include <iostream>

#include "base/timing.hpp"
#include "support/check.hpp"

namespace gpuc::test {
namespace {

std::optional<Sandbox> home;
std::optional<Server> server_for_all;

}  // namespace

Server::Server(const Sandbox& box, const std::string& options)
    : box_(box), thread_([this, options, environment = box.environment] {
        outcome_ = box_.run_with(environment, words_of("serve " + options), {});
      }) {
  for (const Stopwatch watch; box.run({"serve", "--status"}).status != 0 && watch.elapsed_ms() < 30'000;)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

Server::~Server() {
  box_.run({"serve", "--stop"});
  thread_.join();
  if (outcome_.status == 0) return;
  std::cout << "FAILED serving: " << outcome_.err << std::flush;
  std::abort();  // The shared one ends after the last test, where no check could say so.
}

bool tests_are_served() {
  const char* setting = std::getenv("GPUC_TEST_SERVED");
  return setting && std::string_view(setting) == "1";
}

std::filesystem::path shared_server() {
  if (!home) server_for_all.emplace(home.emplace(Sandbox::WithoutServer()));
  return home->environment.at("GPUC_SOCKET");
}

void stop_shared_server() {
  server_for_all.reset();
  home.reset();
}

}  // namespace gpuc::test
