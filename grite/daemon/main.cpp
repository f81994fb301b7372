#include <unistd.h>

#include "grite/client/programs.h"
#include "grite/client/streams.h"
#include "grite/commands/clone.h"
#include "grite/commands/standalone.h"
#include "grite/commands/table.h"
#include "grite/compat/area.h"
#include "grite/daemon/server.h"
#include "grite/log/maintenance.h"
#include "grite/mcp/server.h"
#include "grite/os/file.h"
#include "grite/os/system_world.h"
#include "grite/setup/areas.h"

namespace grite {
namespace {

constexpr Duration kBetweenRepacks = std::chrono::minutes{1};

/// Leaves a repack behind if the store needs one, unless one was started lately.
void start_repack(const std::filesystem::path& grite_dir) {
  try {
    if (!needs_repack(grite_dir)) return;
    // The file's time knows no GRITE_CLOCK_SKEW.
    const auto now = std::chrono::system_clock::now();
    const std::filesystem::path mark = grite_dir / "repack-started";
    const Timestamp last = from_unix_ms(stamp_file(mark).changed_ns / 1'000'000);
    const auto core = find_sibling(kCoreProgram);
    if (!core || std::chrono::abs(now - last) < kBetweenRepacks) return;
    replace_file(mark, "");
    start_detached(*core, {std::string(kRepackRole), grite_dir.native()});
  } catch (const std::exception&) {
    // The command has been answered. The next one tries again.
  }
}

int run_repack(const std::filesystem::path& grite_dir) {
  try {
    repack(grite_dir, Environment::of_process());
    return 0;
  } catch (const Error& error) {
    return static_cast<int>(error.exit());
  }
}

int run_once(std::vector<std::string> argv, std::optional<RequestId> retried) {
  SystemWorld world;
  Clones clones(world);
  const int code = run_in_this_process(std::move(argv), clones, retried);
  for (const std::filesystem::path& grite_dir : clones.opened()) start_repack(grite_dir);
  return code;
}

}  // namespace
}  // namespace grite

int main(int argc, char** argv) {
  using namespace grite;
  occupy_standard_streams();
  add_areas(setup_areas());
  add_areas(std::array{mcp::area()});
  add_areas(std::array{rust_grite_area()});
  const std::string_view role = argc >= 2 ? argv[0] : "";
  if (role == kDaemonRole) run_daemon(argv[1], Fd(STDERR_FILENO + 1), Fd(STDERR_FILENO + 2));
  if (role == kRepackRole) return run_repack(argv[1]);
  if (role == kRetryRole) return run_once({argv + 2, argv + argc}, RequestId::parse(argv[1]));
  return run_once({argv + 1, argv + argc}, std::nullopt);
}
