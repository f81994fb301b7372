#include "harness/repair/backlog.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/secrets.h"
#include "grite/base/text.h"
#include "harness/agent/landing.h"
#include "harness/agent/tether.h"
#include "harness/cli/git.h"
#include "harness/cli/stop.h"
#include "kernels/format/kernel_file.h"

namespace grite::harness {
namespace {

/// On a shared branch, a task that was just submitted is being landed by another machine's agent.
std::string holder_of(const Json& task, bool shared) {
  constexpr Duration kTimeToLand = std::chrono::minutes(1);
  const Json& claim = task.at("claim");
  if (!claim.is_null() && !claim.at("expired")) return claim.at("actor_name");
  const Json& submitted = task.at("submitted");
  if (!shared || submitted.is_null()) return "";
  const bool recent = std::chrono::system_clock::now() - from_unix_ms(submitted.at("ts")) < kTimeToLand;
  return recent ? submitted.at("actor_name") : "";
}

/// The kernel, its headers and its op, by their paths from `root`.
std::set<std::string> files_read_by(const std::string& path, const std::filesystem::path& root) {
  std::set<std::string> files = {path};
  try {
    const kernels::KernelFile kernel = kernels::read_kernel_file(path, root, {});
    files.insert((kernel.path.parent_path() / kernel.op).lexically_normal().lexically_relative(root));
    if (kernel.python) files.insert(std::filesystem::path(path).replace_filename("meta.json"));
    for (const auto& [header, text] : kernel.headers) files.insert(header.lexically_relative(root));
  } catch (const Error& error) {
    if (error.exit() != Exit::bad_input) throw;
  }
  return files;
}

}  // namespace

Backlog::Backlog(Workplace repository, Workplace scratch, Branch& branch, const Plan& plan, PinnedCheck pin,
                 std::string base, std::vector<Family> families)
    : repository_(std::move(repository)),
      scratch_(std::move(scratch)),
      branch_(branch),
      plan_(plan),
      pin_(std::move(pin)),
      base_(std::move(base)),
      families_(std::move(families)),
      check_(check_of(plan)) {}

Original Backlog::original_of(const std::string& path) const {
  const auto family = std::ranges::find(families_, path, &Family::path);
  return {base_, path, family == families_.end() ? Words() : family->others};
}

bool Backlog::differs(const std::string& commit, const std::string& other, const std::string& path) const {
  const Original original = original_of(path);
  return entries_at(repository_, commit, original) != entries_at(repository_, other, original);
}

std::string Backlog::create(const std::string& path, const std::string& report, bool queued) const {
  // The commit tells this task from those of the file's earlier faults, for people and for the miner.
  const std::string title = fmt::format("{} {} as of {:.8}, on {}", plan_.optimize ? "Speed up" : "Repair",
                                        path, base_, branch_.name());
  Words words = create_arguments(original_of(path), check_, plan_.label, title, report);
  if (queued) words.insert(words.end(), {"--label", plan_.queue});
  // In the user's worktree the file may be missing, and its path would not be known for a file's.
  return scratch_.grite(words).at("task").at("id");
}

void Backlog::withdraw(const RepairTask& task, const std::string& reason) const {
  if (!task.closed) {
    repository_.grite({"task", "update", task.id, "--check", ""});
    repository_.grite({"close", task.id, "--reason", mask_secrets(reason)});
  }
  Words words = {"task", "label", "remove", task.id, "--label", plan_.queue, "--label", plan_.label};
  if (!task.closed) words.insert(words.end(), {"--label", std::string(kRepairLabel)});
  repository_.grite(words);
}

Json Backlog::refresh(Ticket& ticket) const {
  Json shown = repository_.grite({"task", "show", ticket.task.id});
  if (auto task = read_repair_task(shown)) ticket.task = *std::move(task);
  ticket.holder = holder_of(shown.at("task"), branch_.shared());
  return shown;
}

/// Whether passing the task's check means what this run wants it to.
bool Backlog::fits(const RepairTask& task) const {
  const auto& [base, path, others] = task.original;
  if (task.check != check_ || others != original_of(path).others) return false;
  if (base == base_) return true;
  if (!is_ancestor(repository_, base, base_)) return false;
  const auto family = std::ranges::find(families_, path, &Family::path);
  const std::set<std::string> read = family != families_.end() ? family->read
                                     : plan_.check.empty()     ? files_read_by(path, scratch_.dir())
                                                               : std::set{path};
  return std::ranges::none_of(stray_paths(repository_, base, base_, {}), [&](const std::string& changed) {
    // Nothing tells what a user's check reads.
    return read.contains(changed) ||
           (!plan_.check.empty() && !changed.ends_with(".cu") && !changed.ends_with(".md"));
  });
}

void Backlog::adopt(const Survey& kernels) {
  const std::string own_id = repository_.grite({"init"}).at("actor_id");
  const Json listed = repository_.grite({"task", "list", "--state", "all", "--label", plan_.label});
  const std::string tip = branch_.tip();
  // Nothing is withdrawn until nothing can be refused.
  std::vector<std::pair<RepairTask, bool>> outdated;
  for (const Json& row : listed.at("tasks")) {
    throw_if_interrupted();
    const Json shown = repository_.grite({"task", "show", row.at("id")});
    const auto task = read_repair_task(shown);
    if (!task) continue;
    const auto& [base, path, others] = task->original;
    if (object_named(repository_, base_ + ":" + path) && !kernels.contains(path)) continue;
    if (task->closed && differs(base, base_, path)) continue;

    const bool fitting = fits(*task);
    if (branch_.shared() ? !fitting && !holder_of(row, true).empty()
                         : shown.at("events").at(0).at("actor_id") != own_id) {
      throw Error(
          Exit::conflict,
          fmt::format("another clone's run on the branch {} has a task for {}", branch_.name(), path),
          "share one run by giving both --remote and the same check, or start your own with --branch NAME");
    }
    if (fitting) {
      const auto [place, is_new] = tickets_.try_emplace(path, Ticket{*task});
      if (!is_new && place->second.task.closed && !task->closed) place->second = {*task};
      continue;
    }
    const bool landed = kernels.contains(path) && differs(tip, base_, path);
    if (landed && task->check != check_) {
      throw Error(Exit::conflict,
                  fmt::format("the branch {} has a fix of {} that the check {} judged, and this run's is {}",
                              branch_.name(), path, task->check, check_),
                  "resume with the same --check, merge the branch first, or name another with --branch");
    }
    outdated.emplace_back(*task, landed);
  }
  for (const auto& [task, landed] : outdated) {
    withdraw(task, fmt::format("Out of date: the file, or what judges it, has changed as of {:.12}", base_));
    // A fix that is on the branch must pass again.
    const std::string& path = task.original.path;
    if (landed && !tickets_.contains(path)) tickets_[path].task.id = create(path, task.report, false);
  }
}

/// The check sees what an agent's would: the task's base, and the branch's file.
bool Backlog::try_to_close(const Ticket& ticket, const std::string& path, const std::string& tip) const {
  check_out(scratch_, ticket.task.original.base);
  scratch_.git({"clean", "-qffdx"});
  Words restore = original_of(path).paths();
  restore.insert(restore.begin(), {"--literal-pathspecs", "restore", "--source", tip, "--"});
  if (!scratch_.try_git(restore).ok()) return false;
  return run_tethered({.argv = {scratch_.program(), "close", ticket.task.id, "--reason",
                                "The branch's version passes"},
                       .dir = scratch_.dir(),
                       .env = scratch_.env()})
      .ok();
}

bool Backlog::audit_one(Ticket& ticket, const std::string& path, const std::string& tip) {
  const auto judge = [&] {
    const Json shown = refresh(ticket);
    Audit verdict = harness::audit(repository_, shown, tip, pin_);
    ticket.verification = verdict.verification;
    return verdict;
  };
  const auto reopen = [&](const Audit& verdict) {
    if (ticket.task.closed) ticket.objection = verdict.fault;
    reopen_unbacked(repository_, ticket.task, verdict.fault);
    refresh(ticket);
  };
  Audit verdict = judge();
  if (ticket.fixed() || !ticket.holder.empty()) return true;
  // A task is closed after its fix has landed, which may have been since `tip` was read.
  if (ticket.task.closed && branch_.tip() != tip) return false;
  if (verdict.backed() && ticket.task.submitted) {
    repository_.ask({"close", ticket.task.id, "--reason", "Its fix had landed"});
    refresh(ticket);
    return true;
  }
  reopen(verdict);
  if (!differs(tip, base_, path)) return true;

  // The branch has a change that no closed task backs: an agent died after landing it, or a person made it.
  const bool closed = try_to_close(ticket, path, tip);
  verdict = judge();
  if (!closed) ticket.verification.clear();
  if (closed && !verdict.backed()) reopen(verdict);
  return true;
}

std::set<std::string> Backlog::audit() {
  constexpr int kMostRounds = 5;
  for (int round = 0; round < kMostRounds; ++round) {
    std::string tip = branch_.tip();
    std::set<std::string> unbacked;
    for (auto& [path, ticket] : tickets_) {
      throw_if_interrupted();
      while (!audit_one(ticket, path, tip)) tip = branch_.tip();
      if (!ticket.verification.empty() || !ticket.holder.empty()) continue;
      for (const std::string& file : original_of(path).paths()) {
        if (object_named(repository_, tip + ":" + file) != object_named(repository_, base_ + ":" + file))
          unbacked.insert(file);
      }
    }
    if (unbacked.empty() || branch_.restore(tip, base_, unbacked)) return unbacked;
  }
  throw Error(Exit::conflict, fmt::format("the branch {} keeps moving", branch_.name()),
              "run the command again");
}

void Backlog::put_back_lost_fixes() {
  const PinnedCheck as_logged{.command = pin_.command, .rerun = false};
  for (auto& [path, ticket] : tickets_) {
    const Json shown = refresh(ticket);
    if (!ticket.holder.empty() || harness::audit(repository_, shown, branch_.tip(), as_logged).backed())
      continue;
    const auto commit = lost_fix(repository_, shown, branch_.name(), pin_);
    if (!commit) continue;
    const Audit found = harness::audit(repository_, shown, *commit, as_logged);
    land(signing_as_run(repository_), plan_, ticket.task.original, *commit,
         fix_message("Put back the fix of " + path, ticket.task.id, found.verification));
  }
}

void Backlog::queue(const std::string& path, const std::string& report) {
  const auto found = tickets_.find(path);
  if (found == tickets_.end()) {
    tickets_[path].task = {.id = create(path, report, true), .original = original_of(path)};
    return;
  }
  Ticket& ticket = found->second;
  if (!ticket.holder.empty()) return;
  if (ticket.task.closed) {
    const std::string objection = "the branch's version failed a later survey";
    // That is to be expected of a family that was mended in part.
    if (std::ranges::count(families_, path, &Family::path) == 0) ticket.objection = objection;
    ticket.verification.clear();
    reopen_unbacked(repository_, ticket.task, objection);
  }
  repository_.grite({"task", "label", "add", ticket.task.id, "--label", plan_.queue});
}

void Backlog::reopen_for(const std::string& path, const std::vector<std::string>& kernels) const {
  const RepairTask& task = tickets_.at(path).task;
  repository_.grite({"task", "label", "remove", task.id, "--label", plan_.queue});
  reopen_unbacked(repository_, task, fmt::format("its fix leaves {} wrong", fmt::join(kernels, ", ")));
}

void Backlog::retire(const std::string& path, bool right) {
  const auto found = tickets_.find(path);
  if (found == tickets_.end() || !found->second.holder.empty()) return;
  const Ticket& ticket = found->second;
  // Another machine's judge may have seen a fault that this one did not.
  if (branch_.shared() && !ticket.fixed()) return;
  if (right && !ticket.fixed()) {
    withdraw(ticket.task, "It passes as committed");
  } else {
    repository_.grite({"task", "label", "remove", ticket.task.id, "--label", plan_.queue});
  }
  if (!ticket.fixed()) tickets_.erase(found);
}

}  // namespace grite::harness
