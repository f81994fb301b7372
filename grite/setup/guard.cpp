#include "grite/setup/guard.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "grite/base/text.h"
#include "grite/client/programs.h"
#include "grite/commands/page.h"
#include "grite/commands/refusal.h"
#include "grite/log/git_store.h"
#include "grite/os/process.h"
#include "grite/remote/knowledge.h"
#include "grite/state/rules.h"

namespace grite {
namespace {

constexpr Duration kFetchLimit = std::chrono::seconds{3};
/// After a fetch that failed, so that only one edit in many waits for a remote that is down.
constexpr Duration kFetchPause = std::chrono::minutes{1};
constexpr std::string_view kFailedFetchNote = "guard-fetch-failed";
constexpr std::size_t kObstaclesLogged = 10;
constexpr std::size_t kPathsDetailed = 100;

Arguments offline_in(Arguments arguments, const std::filesystem::path& cwd) {
  arguments.add({"-C", Type::file, "DIR", "", Occurs::any}, cwd.native());
  if (!arguments.has("--offline")) arguments.add({"--offline"}, "");
  return arguments;
}

bool is_within(Duration age, std::optional<Timestamp> then, Timestamp now) {
  return then && *then <= now && now - *then < age;
}

std::optional<Timestamp> failed_fetch(Store& store) {
  std::istringstream note(store.note(kFailedFetchNote));
  std::int64_t ms = 0;
  return note >> ms ? std::optional(from_unix_ms(ms)) : std::nullopt;
}

/// Another process may hold the remote lock for as long as its own fetch hangs, so a limit on git alone would
/// not do. Git's is the shorter, so that its children are stopped too.
bool fetch_in_time(const Context& context) {
  const auto core = find_sibling(kCoreProgram);
  if (!core) return false;
  ProcessSpec spec{.argv = {core->path, std::string(kGuardFetch)},
                   .dir = context.cwd(),
                   .env = context.env(),
                   .timeout = kFetchLimit,
                   .die_with_parent = true};
  if (const auto actor = context.args().text("--actor")) spec.env.set("GRITE_ACTOR", *actor);
  const std::string given = spec.env.get("GIT_CONFIG_PARAMETERS");
  spec.env.set("GIT_CONFIG_PARAMETERS", given + (given.empty() ? "" : " ") + "'grite.timeout=2s'");
  return run_process(spec).ok();
}

}  // namespace

/// One claim, and the changed paths that it covers.
struct Guard::Obstacle {
  PathHolds::Hold hold;
  std::vector<Glob> paths;
};

Guard::Guard(const Context& context, const std::filesystem::path& cwd)
    : offline_(context.args().has("--offline")),
      clones_(context.world()),
      local_(context.invocation(), offline_in(context.args(), cwd), clones_) {}

void Guard::check(const std::vector<Glob>& paths, Duration max_age) {
  if (paths.empty()) return;
  const Repository& repository = local_.repository();
  const bool has_log = std::filesystem::exists(store_path(repository.grite_dir));
  if (!has_log && (offline_ || !Settings::load(repository, local_.env()).remote())) return;

  const bool fetched = refresh(max_age);
  std::vector<Obstacle> found = obstacles(paths);
  // The holder may have let go since.
  if (!found.empty() && !fetched && refresh({})) found = obstacles(paths);
  if (!found.empty()) throw refuse(found);
}

bool Guard::refresh(Duration max_age) {
  if (offline_ || !local_.settings().remote()) return false;
  Store& store = local_.clone().store();
  const std::optional<Timestamp> fetched_at = RemoteTips::load(store).fetched_at;
  if (is_within(max_age, fetched_at, local_.now())) return false;

  const std::optional<Timestamp> failed_at = failed_fetch(store);
  if (failed_at < fetched_at || !is_within(kFetchPause, failed_at, local_.now())) {
    if (fetch_in_time(local_)) return true;
    store.set_note(kFailedFetchNote, std::to_string(unix_ms(local_.now())), Durability::cached);
  }
  const std::string known = fetched_at ? fmt::format("as they stood {} ago",
                                                     format_duration(std::chrono::ceil<std::chrono::seconds>(
                                                         std::max(local_.now() - *fetched_at, Duration{}))))
                                       : "not at all";
  warning_ = fmt::format(
      "the remote could not be reached in time, so grite knows other clones' claims {}; `grite sync` says "
      "why",
      known);
  return false;
}

std::vector<Guard::Obstacle> Guard::obstacles(const std::vector<Glob>& paths) {
  const ActorId self = local_.caller().signer->actor().id;
  const std::string principal = local_.env().get("GRITE_WORKS_FOR");
  std::vector<Obstacle> found;
  local_.engine().read([&](const View& view) {
    found.clear();
    PathHolds holds(view, local_.now(), false);
    std::map<const PathHolds::Hold*, std::size_t> places;
    for (const Glob& path : paths) {
      const PathHolds::Hold* hold = holds.overlapping({path}, {}, self);
      if (hold == nullptr || hold->claim.actor.name == principal) continue;
      const auto [place, is_new] = places.try_emplace(hold, found.size());
      if (is_new) found.push_back({*hold});
      found[place->second].paths.push_back(path);
    }
  });
  return found;
}

Error Guard::refuse(const std::vector<Obstacle>& found) {
  // With GRITE_SYNC=always the collisions are pushed, if the remote has just answered.
  local_.caller().offline = offline_ || warning_.has_value();
  std::vector<std::string> lines;
  Json conflicts = Json::array();
  for (const auto& [hold, paths] : std::span(found).first(std::min(found.size(), kObstaclesLogged))) {
    const Subject subject =
        paths.front().text.size() <= limits::kPath ? subject_of(paths.front()) : hold.subject;
    const Event event =
        local_.perform(RecordRequest{subject, collision_with(hold, Action::edit)}).events.back();
    local_.engine().read([&](const View& view) {
      const Error error = refusal(view, event, local_.now());
      Json details = *error.details();
      if (const auto entry = view.entry(hold.subject); entry && entry->is_task)
        details.update({{"task", entry->subject}, {"title", entry->task.title}});
      conflicts.push_back(std::move(details));
      lines.emplace_back(error.what());
    });
    for (const Glob& path : std::span(paths).first(std::min(paths.size(), kPathsDetailed)))
      conflicts.back()["paths"].push_back(path.text);
    if (paths.size() > 1)
      lines.back() += fmt::format(" (and {})", counted(std::ssize(paths) - 1, "more path"));
  }
  if (found.size() > kObstaclesLogged)
    lines.push_back(fmt::format("and {}", counted(std::ssize(found) - std::ssize(conflicts), "more claim")));

  auto details = std::make_shared<Json>(conflicts.front());
  (*details)["conflicts"] = std::move(conflicts);
  return {
      Exit::conflict, fmt::format("{}", fmt::join(lines, "\n")),
      fmt::format("you are {}: leave those files to their holder and work on others, or queue for them with "
                  "`grite claim path PATH --wait`",
                  local_.caller().signer->actor().name),
      details};
}

}  // namespace grite
