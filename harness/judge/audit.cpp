#include "harness/judge/audit.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/secrets.h"
#include "grite/base/text.h"
#include "grite/host/git.h"
#include "harness/cli/git.h"
#include "harness/judge/snapshot.h"

namespace grite::harness {
namespace {

/// `MODE TYPE ID\tPATH\0`, or nothing if the commit has no such path.
std::string tree_entry(const Workplace& place, const std::string& commit, const std::string& path) {
  return literal(place).git({"ls-tree", "-z", "--full-tree", commit, "--", path});
}

std::string tree_with_entries(const Workplace& place, const std::string& base, std::string entries) {
  const SpareIndex index(place, base);
  index.git({"update-index", "-z", "--index-info"}, std::move(entries));
  return std::string(trim(index.git({"write-tree"})));
}

/// The tree of BASE with the files of `commit` in place of the original's. Nothing unless they are regular
/// files.
std::optional<std::string> tree_with_fix(const Workplace& place, const Original& original,
                                         const std::string& commit) {
  std::string entries = entries_at(place, commit, original);
  const auto is_regular = [](const std::string& entry) { return entry.starts_with("100"); };
  if (std::ranges::count_if(nul_separated(entries), is_regular) != std::ssize(original.paths()))
    return std::nullopt;
  return tree_with_entries(place, original.base, std::move(entries));
}

/// Why a passing verification does not count, or nothing.
std::string objection(const Json& run, const RepairTask& task, const std::string& tree,
                      const PinnedCheck& pin) {
  if (run.value("check", "") != task.check || run.value("argument", "") != task.argument)
    return "it was verified by another check or argument than the task was created with";
  const std::string source = run.value("source", "");
  if (is_built_in(task.check)) {
    if (source != "built-in") return "it was verified by a command in place of the built-in check";
  } else if (pin.command.empty()) {
    if (source == "work-tree") return "it was verified by a command that the worktree defined";
  } else if (run.value("command", "") != mask_secrets(to_utf8(pin.command))) {
    return "it was verified by another command than the run began with";
  }
  if (run.value("tree", "") != tree)
    return "what was verified is not the surveyed commit with the branch's file, and no other change";
  return "";
}

bool passes_again(const Workplace& place, const RepairTask& task, const std::string& tree,
                  const PinnedCheck& pin) {
  const Snapshot fresh(place, tree);
  fresh.place().git({"update-ref", "--no-deref", "HEAD", task.original.base});
  fresh.place().git({"checkout-index", "--all", "--index"});
  return run_process({.argv = {"/bin/sh", "-c", pin.command, "sh", task.argument},
                      .dir = fresh.dir(),
                      .env = place.with("GRITE_TASK", task.id).with("GRITE_CHECK", task.check).env(),
                      .timeout = pin.timeout,
                      .output_limit = 1,
                      .die_with_parent = true})
      .ok();
}

}  // namespace

Audit audit(const Workplace& place, const Json& shown, const std::string& tip, const PinnedCheck& pin) {
  const auto task = read_repair_task(shown);
  if (!task) return {.fault = "it was not created as a repair task"};
  const auto& [base, path, others] = task->original;
  if (!has_commit(place, base))
    return {.fault = fmt::format("the surveyed commit {} is not in this clone", base)};
  if (entries_at(place, tip, task->original) == entries_at(place, base, task->original))
    return {.fault = fmt::format("the branch has no change to {}", path)};
  const auto tree = tree_with_fix(place, task->original, tip);
  if (!tree) return {.fault = fmt::format("{} is no regular file on the branch", path)};

  Audit result{.fault = "it has no passing verification"};
  for (const Json& event : shown.at("events")) {
    if (event.at("kind") != "verification" || !event.at("data").value("passed", false)) continue;
    result.fault = objection(event.at("data"), *task, *tree, pin);
    if (!result.fault.empty()) continue;
    if (!is_built_in(task->check) && !pin.command.empty() && pin.rerun &&
        !passes_again(place, *task, *tree, pin))
      return {.fault = "its check fails on a fresh checkout of the fix"};
    return {.verification = event.at("event_id")};
  }
  return result;
}

std::optional<std::string> lost_fix(const Workplace& place, const Json& shown, const std::string& branch,
                                    const PinnedCheck& pin) {
  const std::string trailer =
      fmt::format("--grep={}: {}", kTaskTrailer, shown.at("task").at("id").get<std::string>());
  std::string commits =
      place.try_git({"rev-list", "--walk-reflogs", trailer, "refs/heads/" + branch, "--"}).out;
  for (const Json& event : shown.at("events")) {
    if (event.at("kind") == "verification" && event.at("data").value("passed", false))
      commits += event.at("data").value("commit", "") + "\n";
  }
  for (const std::string_view line : split(commits, '\n')) {
    std::string commit(line);
    if (!is_object_id(commit) || !has_commit(place, commit)) continue;
    if (audit(place, shown, commit, pin).backed()) return commit;
  }
  return std::nullopt;
}

void reopen_unbacked(const Workplace& place, const RepairTask& task, const std::string& fault) {
  if (task.check_changed)
    place.grite({"task", "update", task.id, "--check", task.check, "--check-arg", task.argument});
  if (!task.closed && !task.submitted) return;
  place.grite(
      {"task", "comment", task.id, "--body", fmt::format("Reopened, because {}.", mask_secrets(fault))});
  const Answer answer = place.ask({"task", "reopen", task.id});
  // A conflict says that another auditor was quicker.
  if (!answer.ok() && answer.exit != Exit::conflict) throw Error(answer.exit, answer.error.at("message"));
}

std::string entries_at(const Workplace& place, const std::string& commit, const Original& original) {
  Words words = {"ls-tree", "-z", "--full-tree", commit, "--"};
  std::ranges::move(original.paths(), std::back_inserter(words));
  return literal(place).try_git(words).out;
}

std::vector<std::string> stray_paths(const Workplace& place, const std::string& base, const std::string& tip,
                                     const std::set<std::string>& backed) {
  auto paths = nul_separated(literal(place).git(
      {"diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", base, tip}));
  std::erase_if(paths, [&](const std::string& path) { return backed.contains(path); });
  return paths;
}

std::string tree_with_paths(const Workplace& place, const std::string& base, const std::string& tip,
                            const std::set<std::string>& paths) {
  std::string entries;
  for (const std::string& path : paths) entries += tree_entry(place, tip, path);
  return tree_with_entries(place, base, std::move(entries));
}

}  // namespace grite::harness
