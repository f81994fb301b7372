#include "harness/agent/delivery.h"

#include <fmt/format.h>

#include "grite/base/text.h"
#include "grite/host/git.h"
#include "harness/agent/excerpt.h"
#include "harness/agent/landing.h"
#include "harness/agent/tether.h"
#include "harness/cli/git.h"
#include "harness/judge/audit.h"

namespace grite::harness {
namespace {

constexpr std::size_t kCheckOutputQuoted = 2560;

PinnedCheck pin_of(const Plan& plan) {
  return {.command = plan.check_command, .rerun = false};
}

Json show_task(const Workplace& place, const RepairTask& task) {
  return place.grite({"task", "show", task.id});
}

/// Unlike Workplace::ask, it stops the check when the agent is stopped or killed.
Answer submit_tethered(const Workplace& place, const RepairTask& task) {
  const ProcessResult ran = run_tethered(
      {.argv = {place.program(), "--json", "submit", task.id}, .dir = place.dir(), .env = place.env()});
  for (const std::string_view line : split(ran.out, '\n')) {
    Json envelope = Json::parse(line, nullptr, false);
    if (!envelope.is_object() || !envelope.contains("ok")) continue;
    return {static_cast<Exit>(ran.status), std::move(envelope["data"]), std::move(envelope["error"])};
  }
  return {.exit = Exit::failure, .error = {{"message", fmt::format("it ended with status {}", ran.status)}}};
}

Ruling failed_check_ruling(const Json& verification) {
  constexpr int kFirstShellStatus = 126;
  const std::string check = verification.at("check");
  const int status = verification.at("exit");
  const bool timed_out = verification.at("timed_out");
  const std::string output = ending_of(trim(verification.value("output", "")), kCheckOutputQuoted);
  const bool could_judge = is_built_in(check)
                               ? status == static_cast<int>(Exit::check_failed)
                               : status != kFirstShellStatus && status != kFirstShellStatus + 1;
  return {.fault = fmt::format("The check {} {}{}{}", check,
                               timed_out ? "ran out of time" : fmt::format("failed with exit {}", status),
                               output.empty() ? "" : ":\n", output),
          .conclusive = could_judge && !timed_out};
}

}  // namespace

Ruling submit_fix(const Workplace& place, const Worktree& worktree, const Plan& plan, const RepairTask& task,
                  const std::string& commit) {
  const Json now = show_task(place, task).at("task");
  if (now.at("check") != task.check || now.at("check_arg") != task.argument)
    place.grite({"task", "update", task.id, "--check", task.check, "--check-arg", task.argument});
  const bool pinned = !is_built_in(task.check) && !plan.check_command.empty();
  const Answer answer = submit_tethered(
      pinned ? with_git_setting(place, fmt::format("check.{}.command", task.check), plan.check_command)
             : place,
      task);

  if (answer.ok()) {
    const Json shown = show_task(place, task);
    const Audit audited = audit(worktree.git(), shown, commit, pin_of(plan));
    if (audited.backed()) return {.verification = audited.verification, .claim_ended = true};
    reopen_unbacked(place, read_repair_task(shown).value_or(task), audited.fault);
    return {.fault = "The verification does not count: " + audited.fault, .claim_ended = true};
  }
  const Json::json_pointer verification("/details/verification");
  if (answer.error.contains(verification)) return failed_check_ruling(answer.error.at(verification));
  return {.fault = "The task could not be submitted: " + answer.error.value("message", ""),
          .claim_ended = answer.exit == Exit::conflict};
}

void deliver_fix(const Workplace& place, const Worktree& worktree, const Plan& plan, const RepairTask& task,
                 const std::string& commit, const std::string& verification) {
  const std::string subject = fmt::format("{} {}", plan.optimize ? "Speed up" : "Fix", task.original.path);
  land(worktree.git(), plan, task.original, commit, fix_message(subject, task.id, verification));
  // If landing was slow, the task may have been reopened. Its next holder then finds the fix on the branch.
  if (show_task(place, task).at("task").at("submitted").is_null()) return;
  try {
    place.grite({"close", task.id, "--reason", "Landed on " + plan.branch});
  } catch (const Error& error) {
    if (error.exit() != Exit::conflict) throw;
  }
}

std::optional<Texts> undelivered_fix(const Worktree& worktree, const Plan& plan, const RepairTask& task,
                                     const Json& shown) {
  std::string submitted;
  for (const Json& event : shown.at("events")) {
    if (event.at("kind") == "submit") submitted = event.at("data").value("commit", "");
    if (event.at("kind") == "close") submitted.clear();
  }
  if (!is_object_id(submitted)) return std::nullopt;
  const Workplace& git = worktree.git();
  for (const std::string& commit : {submitted, branch_tip(git, plan).value_or(submitted)}) {
    std::optional<Texts> texts = worktree.read_all(task.original, commit);
    if (texts && audit(git, shown, commit, pin_of(plan)).backed()) return texts;
  }
  return std::nullopt;
}

std::optional<Texts> landed_fix(const Worktree& worktree, const Plan& plan, const RepairTask& task,
                                const Json& shown) {
  const std::optional<std::string> tip = branch_tip(worktree.git(), plan);
  if (!tip || !audit(worktree.git(), shown, *tip, pin_of(plan)).backed()) return std::nullopt;
  return worktree.read_all(task.original, *tip);
}

void reopen_if_unfixed(const Workplace& place, const Worktree& worktree, const Plan& plan,
                       const RepairTask& task) {
  const Json shown = show_task(place, task);
  if (shown.at("task").at("state") != "closed") return;
  const std::string tip = branch_tip(worktree.git(), plan).value_or(task.original.base);
  if (const Audit audited = audit(worktree.git(), shown, tip, pin_of(plan)); !audited.backed())
    reopen_unbacked(place, read_repair_task(shown).value_or(task), audited.fault);
}

}  // namespace grite::harness
