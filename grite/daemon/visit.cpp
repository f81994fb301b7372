#include "grite/daemon/visit.h"

#include "grite/base/error.h"
#include "grite/engine/job.h"
#include "grite/os/git_environment.h"
#include "grite/remote/git_transport.h"

namespace grite {
namespace {

/// Not each write leaves an event, so an id without any does not end the search.
constexpr int kMostWritesOfACommand = 4;

std::vector<Event> claims_won(const View& view, RequestId request) {
  std::vector<Event> claims;
  for (int write = 0; write < kMostWritesOfACommand; ++write, request = next_request(request)) {
    for (Event& event : view.events_of(request)) {
      if (event.as<Claim>() != nullptr && !event.confirms && still_stands(view, event))
        claims.push_back(std::move(event));
    }
  }
  return claims;
}

}  // namespace

Repository Visit::repository() const {
  for (const std::filesystem::path& dir : {root, common_dir}) {
    std::error_code ignored;
    if (!std::filesystem::is_directory(dir, ignored)) continue;
    auto found = find_repository(dir, without_repository(env));
    if (!found || found->common_dir != common_dir) continue;
    found->grite_dir = grite_dir;
    return *std::move(found);
  }
  throw Error(Exit::environment, "the repository at " + common_dir.string() + " is gone");
}

Caller Visit::caller(Clone& clone, World& world) const {
  const Repository found = repository();
  const Settings settings = clone.settings(found, env);
  return {.remote = make_git_transport(found, settings, env),
          .standalone = settings.standalone(),
          .offline = offline,
          .request = world.random_id<RequestId>()};
}

void release_untold_claims(Clone& clone, World& world, const Visit& visit, RequestId request) {
  std::vector<Event> claims;
  clone.engine().read([&](const View& view) { claims = claims_won(view, request); });
  if (claims.empty()) return;
  ReleaseRequest release{.cause = ReleaseCause::untold};
  for (const Event& claim : claims) release.held.push_back({claim.subject, claim.id.hex()});
  Caller caller = visit.caller(clone, world);
  caller.signer = clone.engine().keyring().find(claims.front().actor);
  caller.probing = true;
  if (caller.signer) clone.engine().perform(caller, release);
}

}  // namespace grite
