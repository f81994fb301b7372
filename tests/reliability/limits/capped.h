#pragma once

#include <fmt/format.h>

#include "grite/base/sanitizers.h"
#include "tests/support/checkout.h"
#include "tests/support/environment.h"

namespace grite::test {

/// What a process may use. These are far above its needs, and far below those of a runaway.
struct Caps {
  int memory_mib = 1024;
  int cpu_seconds = 5;
  int stack_kib = 8192;
  /// A shell command whose output is the standard input.
  std::string input = "true";
};

/// Runs `grite --json` in a process of its own, under `caps`. A sanitizer needs terabytes of addresses, a
/// larger stack and more time, so there only a looser cap on time is left.
inline Reply capped(const Checkout& clone, Args args, const Caps& caps = {}) {
  const std::string limits = kSanitized
                                 ? fmt::format("ulimit -t {}", 20 * caps.cpu_seconds)
                                 : fmt::format("ulimit -t {} && ulimit -v {} && ulimit -s {}",
                                               caps.cpu_seconds, caps.memory_mib * 1024, caps.stack_kib);
  args.insert(args.begin(), {"sh", "-c",
                             fmt::format(R"({{ {}; }} 2>/dev/null | {{ {} && exec "$0" --json "$@"; }})",
                                         caps.input, limits),
                             grite_program()});
  // The C library otherwise reserves 64 MiB of addresses for each thread, and there is one a core.
  return Reply(run({.argv = std::move(args),
                    .directory = clone.path(),
                    .env = {{"GRITE_NO_DAEMON", "1"}, {"MALLOC_ARENA_MAX", "1"}}}));
}

}  // namespace grite::test
