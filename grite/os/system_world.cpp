#include "grite/os/system_world.h"

#include <sys/random.h>

#include <cerrno>
#include <system_error>
#include <thread>

#include "grite/base/error.h"
#include "grite/os/environment.h"

namespace grite {
namespace {

/// The clock is the whole process's, so a daemon serves only callers with its own value (see `confinement`).
Duration read_clock_skew() {
  const std::string value = Environment::of_process().get("GRITE_CLOCK_SKEW");
  if (value.empty()) return {};
  const bool behind = value.starts_with('-');
  const auto size = parse_duration(std::string_view(value).substr(behind || value.starts_with('+') ? 1 : 0));
  constexpr Duration kLargestSkew = std::chrono::days{3650};
  if (!size || *size > kLargestSkew) {
    throw Error(Exit::bad_input, "GRITE_CLOCK_SKEW must be a duration such as 90s or -2h, of at most 3650d",
                "correct or unset the variable");
  }
  return behind ? -*size : *size;
}

}  // namespace

Timestamp SystemWorld::now() {
  static const Duration skew = read_clock_skew();
  return std::chrono::floor<Duration>(std::chrono::system_clock::now()) + skew;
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
