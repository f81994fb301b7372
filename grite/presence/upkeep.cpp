#include "grite/presence/upkeep.h"

#include "grite/base/error.h"
#include "grite/host/settings.h"
#include "grite/remote/git_connection.h"
#include "grite/remote/git_transport.h"

namespace grite {
namespace {

/// An agent's worktree is often removed as soon as the agent ends.
Repository repository_of(const Tie& tie, const Environment& env) {
  for (const std::filesystem::path& dir : {tie.root, tie.common_dir.parent_path()}) {
    const auto found = exists(dir) ? find_repository(dir, env) : std::nullopt;
    if (found && found->common_dir == tie.common_dir) return *found;
  }
  return discover(tie.common_dir, env);
}

Caller caller_for(const Site& site, const Tie& tie, const Environment& keepers) {
  Environment env = environment_of(tie, keepers);
  forbid_dialogs(env);
  const Repository repository = repository_of(tie, env);
  const Settings settings = Settings::load(repository, env);
  auto signer = site.engine.keyring().find(tie.actor);
  if (!signer) throw Error(Exit::environment, "this clone has lost the key of " + tie.actor.name);
  return {.signer = std::move(signer),
          .remote = make_git_transport(repository, settings, env),
          .standalone = settings.standalone(),
          .offline = tie.offline,
          .request = site.world.random_id<RequestId>(),
          .probing = true};
}

}  // namespace

void renew_for(const Site& site, const Tie& tie, const Environment& env, const std::vector<Entry>& due) {
  Caller caller = caller_for(site, tie, env);
  const auto renew = [&](std::vector<Held> held, bool offline) {
    caller.offline = tie.offline || offline;
    return site.engine.perform(caller, RenewRequest{std::move(held)}).verdict == Verdict::accepted;
  };
  std::vector<Held> paths;
  for (const Entry& entry : due) {
    const Turn& claim = *entry.standing.current();
    const Held held{entry.subject, claim.id.hex()};
    const bool offline = !claim.gated && std::get<Claim>(claim.terms).offline;
    if (entry.is_task || offline) {
      renew({held}, offline);
    } else {
      paths.push_back(held);
    }
  }
  // Paths share a gate, so one push does for all, unless one of them is lost.
  if (paths.empty() || renew(paths, false)) return;
  for (const Held& path : paths) renew({path}, false);
}

void push_for(const Site& site, const Tie& tie, const Environment& env) {
  constexpr Duration kStep = std::chrono::seconds{1};
  constexpr int kLongestPause = 128;
  if (!site.engine.joined()) return;
  Caller caller = caller_for(site, tie, env);
  for (int pause = 1; site.is_shared(caller); pause *= 2) {
    try {
      site.engine.sync(caller);
      return;
    } catch (const Error&) {
      if (pause > kLongestPause) throw;
    }
    for (int step = 0; step < pause; ++step) {
      site.world.sleep(kStep);
      if (!exists(site.grite_dir)) return;
    }
  }
}

}  // namespace grite
