#include "harness/agent/agent.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/agent/delivery.h"
#include "harness/agent/editors.h"
#include "harness/agent/excerpt.h"
#include "harness/agent/likeness.h"
#include "harness/agent/queue.h"
#include "harness/cli/stop.h"

namespace grite::harness {
namespace {

constexpr std::size_t kNoteSize = 4096;

/// One claim on one task, across its attempts.
class Hold {
 public:
  Hold(const Workplace& place, const Worktree& worktree, const Plan& plan, kernels::Oracle& oracle,
       const Json& claimed)
      : place_(place),
        worktree_(worktree),
        plan_(plan),
        oracle_(oracle),
        id_(claimed.at("task").at("id")),
        holder_(claimed.at("claim").at("actor_name")) {}

  void work(Shift& shift) {
    const Json shown = place_.grite({"task", "show", id_});
    if (const std::string obstacle = set_up(shown); !obstacle.empty()) return give_up(obstacle);

    std::optional<Texts> undelivered = undelivered_fix(worktree_, plan_, task_, shown);
    std::string last_fault;
    bool exhausted = false;
    while (held_) {
      throw_if_interrupted();
      Assignment assignment = assign();
      const bool is_over = !undelivered && (exhausted || assignment.number > plan_.attempts);
      if (is_over && headway_) undelivered = headway_->take_gains();
      if (is_over && undelivered) {
        --assignment.number;
      } else if (is_over) {
        shift.unfixed.push_back(task_.original.path);
        reopen_if_unfixed(place_, worktree_, plan_, task_);
        return give_up(fmt::format("Not {} after {} of {} attempts. {}", plan_.optimize ? "faster" : "fixed",
                                   assignment.number - 1, plan_.attempts, last_fault));
      }
      Proposal proposal = undelivered
                              ? Proposal{.texts = std::exchange(undelivered, {}), .exhausted = is_over}
                              : edit(assignment);
      exhausted = proposal.exhausted;
      last_fault = attempt(assignment, std::move(proposal));
    }
    if (last_fault.empty()) return shift.fixed.push_back(task_.original.path);
    reopen_if_unfixed(place_, worktree_, plan_, task_);
  }

  /// If this fails too, the claim ends with the process.
  void let_go(std::string_view note) {
    if (std::exchange(held_, false)) place_.ask({"release", id_, "--note", opening_of(note, kNoteSize)});
  }

 private:
  /// Returns why the task cannot be worked on, or nothing.
  std::string set_up(const Json& shown) {
    std::optional<RepairTask> task = read_repair_task(shown);
    if (!task || task->check != check_of(plan_)) return "It was not created as a task of this run's check.";
    task_ = std::move(*task);
    const Original& original = task_.original;
    if (!worktree_.git().try_git({"cat-file", "-e", original.base + ":" + original.path}).ok())
      return fmt::format("This clone has no {} at the commit {}.", original.path, original.base);
    worktree_.reset(original.base);
    const std::optional<Texts> texts = worktree_.read_all(original);
    if (!texts) return original.path + " is no regular file of at most 16 MiB.";
    originals_ = *texts;
    likeness_ = likeness_of(task_, place_.dir());
    judge_ = judge_of(task_, plan_, place_.dir());
    if (task_.check != kOracleCheck) return "";
    const std::optional<Family> family = family_with(find_families(worktree_.git()), original.path);
    if (!family) return "";
    if (family->path != original.path || family->others != original.others)
      return "It does not name the real files and headers that its kernels share.";
    headway_.emplace(*family, place_.dir(), landed_fix(worktree_, plan_, task_, shown).value_or(originals_),
                     task_.report, oracle_, plan_);
    return "";
  }

  Assignment assign() const {
    Assignment assignment{.task = task_,
                          .holder = holder_,
                          .likeness = likeness_,
                          .start = headway_ ? headway_->kept() : originals_,
                          .earlier = attempts_in(place_.grite({"task", "show", id_}).at("events")),
                          .memory = recall(logged_attempts(place_), judge_)};
    assignment.number = attempts_made(assignment.earlier, plan_.run) + 1;
    if (headway_) assignment.failing = headway_->failing();
    if (!plan_.memory) assignment.memory.pairs.clear();
    return assignment;
  }

  Proposal edit(const Assignment& assignment) {
    worktree_.reset(task_.original.base);
    if (!headway_) {
      return plan_.agent_cmd.empty() ? edit_by_search(place_, oracle_, plan_, assignment)
                                     : edit_by_command(place_, worktree_, plan_, assignment);
    }
    write_texts(place_.dir(), assignment.start);
    if (plan_.agent_cmd.empty()) return edit_family_by_search(place_, oracle_, plan_, assignment, *headway_);
    Proposal proposal = edit_by_command(place_, worktree_, plan_, assignment);
    if (proposal.texts && proposal.refusal.empty()) proposal.refusal = headway_->weigh(*proposal.texts);
    return proposal;
  }

  /// Judges the proposal, and delivers it if it passes. Otherwise returns why it failed.
  std::string attempt(const Assignment& assignment, Proposal proposal) {
    for (Attempt& lesson : proposal.lessons) record(assignment, std::move(lesson));
    throw_if_interrupted();

    Attempt outcome{.summary = proposal.refusal, .symptom = likeness_.symptom, .tags = likeness_.tags};
    if (proposal.texts) {
      const std::string commit =
          worktree_.commit(task_.original, *proposal.texts, fmt::format("Attempt {}\n", assignment.number));
      ChangedLines lines = worktree_.changed_lines(task_.original, commit);
      outcome.before = std::move(lines.before);
      outcome.after = std::move(lines.after);
      const Ruling ruling = proposal.refusal.empty() ? judge(assignment, *proposal.texts, commit)
                                                     : Ruling{.fault = proposal.refusal};
      if (!ruling.verification.empty()) {
        outcome.result = plan_.optimize ? AttemptResult::faster : AttemptResult::fixed;
        outcome.summary = "The edit passed the check " + task_.check;
        record_pair(assignment, proposal.pair.value_or(outcome));
        deliver_fix(place_, worktree_, plan_, task_, commit, ruling.verification);
        return "";
      }
      outcome.summary = ruling.fault;
      if (proposal.pair) outcome.tried = std::move(proposal.pair->tried);
      if (ruling.conclusive) outcome.tried.push_back(digest_of(*proposal.texts));
    }
    record(assignment, outcome);
    return outcome.summary;
  }

  Ruling judge(const Assignment& assignment, const Texts& texts, const std::string& commit) {
    if (assignment.memory.tried.contains(digest_of(texts)))
      return {.fault = "The same edit has failed the check before, so it was not judged again"};
    Ruling ruling = submit_fix(place_, worktree_, plan_, task_, commit);
    held_ = !ruling.claim_ended;
    return ruling;
  }

  /// Of the text as the search sees it, so that the two editors know each other's candidates.
  std::string digest_of(const Texts& texts) const {
    if (headway_) {
      std::string all;
      for (const auto& [path, text] : texts) all += fmt::format("{}\n{}\n", path, text);
      return candidate_digest(all);
    }
    const auto& [path, source] = *texts.begin();
    try {
      if (is_built_in(task_.check))
        return candidate_digest(kernels::parse_kernel_file(source, path, place_.dir() / path, {}).source);
    } catch (const Error& error) {
      if (error.exit() != Exit::bad_input) throw;
    }
    return candidate_digest(source);
  }

  /// A holder that was killed may have logged it.
  void record_pair(const Assignment& assignment, Attempt pair) const {
    if (!assignment.earlier.empty() && assignment.earlier.back().result == pair.result) return;
    record(assignment, std::move(pair));
  }

  void record(const Assignment& assignment, Attempt attempt) const {
    attempt.file = task_.original.path;
    attempt.tags.insert(attempt.tags.end(), {judge_, try_tag(plan_.run, assignment.number)});
    record_attempt(place_, id_, attempt);
  }

  /// The label goes first, so that nobody claims the task in between.
  void give_up(std::string_view note) {
    place_.grite({"task", "label", "remove", id_, "--label", plan_.queue});
    let_go(note);
  }

  const Workplace& place_;
  const Worktree& worktree_;
  const Plan& plan_;
  kernels::Oracle& oracle_;
  std::string id_;
  std::string holder_;
  bool held_ = true;
  RepairTask task_;
  Texts originals_;
  /// Only for the task of a family.
  std::optional<Headway> headway_;
  Likeness likeness_;
  std::string judge_;
};

}  // namespace

Shift run_agent(const Workplace& place, const Plan& plan, const kernels::Host& host) {
  const Workplace root =
      place.in(place.git_line({"rev-parse", "--show-toplevel"})).with(kBackendVariable, plan.backend);
  const Worktree worktree(root);
  kernels::Oracle oracle(host);
  Shift shift;
  while (const std::optional<Json> claimed = claim_next(root, plan)) {
    Hold hold(root, worktree, plan, oracle, *claimed);
    try {
      hold.work(shift);
    } catch (const Interrupted&) {
      hold.let_go("The run was stopped.");
      throw;
    } catch (const std::exception& error) {
      hold.let_go(fmt::format("The agent could not go on: {}", error.what()));
      throw;
    }
  }
  return shift;
}

}  // namespace grite::harness
