#include "grite/os/system_world.h"

#include <sys/random.h>

#include <cerrno>
#include <system_error>
#include <thread>

namespace grite {

Timestamp SystemWorld::now() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

void SystemWorld::sleep(Duration duration) {
  std::this_thread::sleep_for(duration);
}

void SystemWorld::random(std::span<std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::getrandom(bytes.data(), bytes.size(), 0);
    if (count < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "getrandom");
    if (count > 0) bytes = bytes.subspan(count);
  }
}

}  // namespace grite
