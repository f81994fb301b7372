#include "grite/commands/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "grite/base/text.h"
#include "grite/commands/page.h"
#include "grite/commands/refusal.h"
#include "grite/log/actor_files.h"
#include "grite/log/damage.h"
#include "grite/log/git_store.h"
#include "grite/log/maintenance.h"
#include "grite/log/store_layout.h"
#include "grite/state/cycles.h"

namespace grite {
namespace {

namespace fs = std::filesystem;

/// The commits, one a line, whose invalid lines the user has been shown. The log keeps those lines for ever.
constexpr std::string_view kAcknowledgedNote = "acknowledged";
constexpr fs::perms kOthersAccess = fs::perms::group_all | fs::perms::others_all;

Diagnosis judged(std::vector<std::string> findings, std::string sound, std::string unsound,
                 std::string hint) {
  if (findings.empty()) return {.summary = std::move(sound)};
  return {.health = Health::fault,
          .summary = std::move(unsound),
          .findings = std::move(findings),
          .hint = std::move(hint)};
}

Diagnosis examine_store(Context& context) {
  const fs::path& dir = context.repository().grite_dir;
  std::vector<std::string> findings;
  for (const fs::path& file : layout_faults(store_path(dir)))
    findings.push_back(file.string() + " is missing or garbled");
  if (findings.empty()) findings = fsck(dir, context.env());
  return judged(findings, "git finds every object intact", "git finds damage", kHowToRepair);
}

Diagnosis examine_view(Context& context) {
  return judged(context.engine().audit(), "it agrees with the log", "it differs from the log",
                "`grite doctor --fix` builds it again");
}

std::vector<SetAside> lines_set_aside(Context& context) {
  std::vector<SetAside> lines;
  context.engine().read([&](const View& view) { lines = view.set_aside(); });
  return lines;
}

Diagnosis examine_events(Context& context) {
  const std::vector<SetAside> lines = lines_set_aside(context);
  if (lines.empty()) return {.summary = "each has a valid shape and signature"};

  const std::string note = context.clone().store().note(kAcknowledgedNote);
  const std::vector<std::string_view> commits = split(note, '\n');
  const std::set<std::string_view> acknowledged(commits.begin(), commits.end());
  std::map<std::string, std::vector<CommitId>> by_reason;
  bool is_news = false;
  for (const SetAside& line : lines) {
    by_reason[line.reason].push_back(line.commit);
    is_news |= !acknowledged.contains(line.commit.hex());
  }

  Diagnosis diagnosis{
      .health = is_news ? Health::fault : Health::notice,
      .summary = counted(std::ssize(lines), "line") + " of the log set aside, with no effect",
      .hint =
          is_news ? "find out who pushed them; `grite doctor --fix` then accepts that they are there" : ""};
  for (const auto& [reason, where] : by_reason) {
    diagnosis.findings.push_back(fmt::format("{}: {}, first in commit {}", reason,
                                             counted(std::ssize(where), "line"), where.front().hex()));
  }
  return diagnosis;
}

std::vector<std::string> cycles_among_open(const View& view) {
  std::vector<TaskId> open;
  view.each_task({}, [&](const Entry& entry) {
    if (entry.task.parent || !entry.task.blocked_by.empty()) open.push_back(entry.task.id);
    return true;
  });
  std::vector<std::string> cycles;
  for (const std::vector<TaskId>& cycle : find_cycles(view, open, false)) {
    std::vector<std::string> ids;
    ids.reserve(cycle.size() + 1);
    for (const TaskId& task : cycle) ids.push_back(short_id(view, subject_of(task)));
    if (ids.size() == 1 || ids.front() != ids.back()) ids.push_back(ids.front());
    cycles.push_back(fmt::format("{}", fmt::join(ids, " -> ")));
  }
  return cycles;
}

Diagnosis examine_dependencies(Context& context) {
  std::vector<std::string> cycles;
  context.engine().read([&](const View& view) { cycles = cycles_among_open(view); });
  return judged(
      cycles, "no cycle among open tasks", "open tasks wait for each other in a cycle",
      "break it with `grite task dep remove ID --blocked-by ID2` or `grite task update ID --parent \"\"`");
}

/// A push in doubt is a state that the protocol provides for, and another command may be making one right
/// now.
Diagnosis examine_pushes(Context& context) {
  const std::int64_t pending = context.engine().sync_state().pending;
  if (pending == 0) return {.summary = "none is in doubt"};
  return {.health = Health::notice,
          .summary = counted(pending, "gate commit") + " may or may not have reached the remote",
          .hint = "`grite sync` finds out"};
}

std::vector<fs::path> exposed_keys(Context& context) {
  std::vector<fs::path> exposed;
  std::error_code gone;
  for (const fs::directory_entry& key :
       fs::directory_iterator(context.repository().grite_dir / "keys", gone)) {
    const fs::file_status status = key.status(gone);
    if (fs::is_regular_file(status) && (status.permissions() & kOthersAccess) != fs::perms::none)
      exposed.push_back(key.path());
  }
  return exposed;
}

Diagnosis examine_keys(Context& context) {
  if (const auto damaged = damaged_actor_files(context.repository().grite_dir); !damaged.empty()) {
    return judged({damaged.begin(), damaged.end()}, "", "a key or a worktree's name is damaged",
                  "restore it from a copy, or run `grite doctor --fix` to get a new one");
  }
  const std::vector<fs::path> exposed = exposed_keys(context);
  return judged({exposed.begin(), exposed.end()}, "only their owner can read them",
                "other users have access to private keys", "`grite doctor --fix` sets their mode to 0600");
}

}  // namespace

std::vector<Diagnosis> diagnose(Context& context) {
  using Examination = Diagnosis (*)(Context&);
  const std::initializer_list<std::pair<std::string_view, Examination>> parts = {
      {"store", examine_store},   {"view", examine_view},
      {"events", examine_events}, {"dependencies", examine_dependencies},
      {"pushes", examine_pushes}, {"keys", examine_keys}};
  std::vector<Diagnosis> diagnoses;
  for (const auto& [part, examine] : parts) {
    // Damage in one part must not hide what can be learnt of the others.
    try {
      diagnoses.push_back(examine(context));
    } catch (const Error& error) {
      diagnoses.push_back(judged({error.what()}, "", "it cannot be examined", error.hint()));
    } catch (const std::exception& error) {
      diagnoses.push_back(
          {.health = Health::fault, .summary = "it cannot be examined", .findings = {error.what()}});
    }
    diagnoses.back().part = part;
  }
  return diagnoses;
}

RepairReport repair(Context& context) {
  RepairReport report = repair_store(context);
  context.engine().rebuild();
  for (const fs::path& key : exposed_keys(context))
    fs::permissions(key, kOthersAccess, fs::perm_options::remove);

  std::set<std::string> commits;
  for (const SetAside& line : lines_set_aside(context)) commits.insert(line.commit.hex());
  if (commits.empty()) return report;
  Store& store = context.clone().store();
  const auto lock = store.lock(LockName::store);
  store.set_note(kAcknowledgedNote, fmt::format("{}\n", fmt::join(commits, "\n")), Durability::synced);
  return report;
}

}  // namespace grite
