#include "harness/repair/turn.h"

#include <fmt/format.h>
#include <unistd.h>

#include "grite/base/text.h"
#include "harness/agent/tether.h"

namespace grite::harness {

Turn::Turn(Workplace repository, const std::string& name, bool shared, bool joined)
    : repository_(std::move(repository)), token_(shared ? ":/.grite-runs/" + name : ""), joined_(joined) {
  if (!shared) return;
  const ProcessResult claim =
      run_tethered({.argv = {repository_.program(), "claim", "path", token_, "--ttl", "2m", "--wait", "1h",
                             "--pid", std::to_string(::getpid())},
                    .dir = repository_.dir(),
                    .env = repository_.env()});
  if (!claim.ok()) {
    throw Error(claim.status == static_cast<int>(Exit::conflict) ? Exit::conflict : Exit::environment,
                fmt::format("cannot take turns with the run's other machines:\n{}", trim(claim.out)),
                "run the command again");
  }
  repository_.grite({"sync"});
}

Turn::~Turn() {
  // If these fail, the claim ends with this process, and the events go with the next push.
  try {
    if (joined_) repository_.ask({"sync"});
    if (!token_.empty()) repository_.ask({"release", "path", token_});
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace grite::harness
