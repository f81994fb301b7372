#include "harness/repair/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "grite/base/text.h"
#include "harness/cli/git.h"
#include "harness/cli/stop.h"
#include "harness/repair/crew.h"
#include "harness/repair/outcome.h"
#include "harness/repair/premises.h"
#include "harness/repair/summary.h"
#include "harness/repair/turn.h"
#include "harness/repair/workshop.h"
#include "kernels/oracle/sweep.h"

namespace grite::harness {
namespace {

/// A word of its own for `text`, fit for a label or a file's name.
std::string word_for(const Workplace& place, const std::string& text) {
  constexpr std::size_t kDigits = 10;
  return place.git_line({"hash-object", "--stdin"}, text).substr(0, kDigits);
}

class RepairRun {
 public:
  RepairRun(Context& context, Order order, Progress& progress)
      : context_(context),
        order_(std::move(order)),
        plan_(order_.plan),
        progress_(progress),
        repository_(repository_of(context, plan_)),
        head_(head_of(repository_)),
        path_(path_from_root(repository_, order_.target)),
        branch_(repository_, plan_.branch, plan_.remote),
        name_("repair-" + word_for(repository_, plan_.branch)),
        workshop_(context, repository_, name_),
        scratch_(workshop_.worktree("run", head_)) {
    plan_.label = name_ + (plan_.optimize ? "-faster" : "");
    plan_.queue = fmt::format("{}-todo-{}", plan_.label, word_for(repository_, path_));
    plan_.run = fmt::format("{:.12}", context.world().random_id<RequestId>().hex());
  }

  Json to_end() {
    if (!plan_.check.empty()) {
      pin_ = pinned_check(scratch_, plan_.check);
      plan_.check_command = pin_.command;
    }
    if (!branch_.shared()) list_work();
    join_log();
    Backlog backlog = resume();
    survey(backlog);
    open_tasks(backlog);

    Story story(repository_, backlog, progress_);
    const std::string tip_before = branch_.tip();
    work(backlog, story);
    take_back_strays(backlog, tip_before);
    throw_if_interrupted();
    {
      progress_.show({"auditing"});
      const Turn turn(repository_, name_, branch_.shared(), joined_);
      backlog.put_back_lost_fixes();
      audit(backlog);
    }
    return result(backlog, story);
  }

 private:
  void join_log() {
    const Json greeting = repository_.grite({"init"});
    joined_ = greeting.at("sync").at("joined");
    if (branch_.shared() && !joined_) refuse_other_log_remote(context_.settings(), plan_.remote);
    joined_ = joined_ || branch_.shared();
    if (joined_) repository_.grite({"sync"});
    // Agents of two machines or two branches must not share a name.
    const std::string own_id = greeting.at("actor_id");
    agent_prefix_ = fmt::format("agent-{:.4}-", word_for(repository_, own_id + name_));
  }

  /// Of the commit that the scratch worktree has.
  void list_work() {
    kernels_ = list_kernels(scratch_, path_, plan_);
    if (plan_.check.empty()) families_ = find_families(scratch_);
    admit_families(kernels_, families_, path_, plan_);
    refuse_without_kernels(repository_, kernels_, path_);
    tasks_ = by_task(kernels_, families_);
  }

  Backlog resume() {
    const Turn turn(repository_, name_, branch_.shared(), joined_);
    const bool at_work = !repository_.grite({"task", "list", "--label", plan_.queue}).at("tasks").empty();
    base_ = branch_.prepare(head_, scratch_, at_work);
    if (base_ != head_) {
      context_.warn(
          fmt::format("the shared branch {} is based on {:.12}, so that is repaired and not your HEAD",
                      branch_.name(), base_));
    }
    check_out(scratch_, base_);
    if (branch_.shared()) list_work();
    Backlog backlog(repository_, scratch_, branch_, plan_, pin_, base_, families_);
    free_claims_of_killed_run();
    backlog.adopt(tasks_);
    audit(backlog);
    return backlog;
  }

  /// This clone's lock says that no earlier run lives, but a clone's claims have no keeper once it is gone.
  void free_claims_of_killed_run() const {
    const Json status = repository_.grite({"status"});
    for (const Json& claim : status.at("claims")) {
      const std::string holder = claim.at("actor_name");
      if (holder.starts_with(agent_prefix_)) repository_.ask({"release", "--force", "--holder", holder});
    }
  }

  void audit(Backlog& backlog) {
    for (const std::string& path : backlog.audit())
      context_.warn(fmt::format("a change to {} was taken off the branch: no verification backs it", path));
  }

  void survey(const Backlog& backlog) {
    surveyed_ = branch_.tip();
    progress_.say(
        {{fmt::format("Judging {} of {:.12}", counted(std::ssize(kernels_), "kernel"), surveyed_)}});
    check_out(scratch_, surveyed_);
    if (plan_.check.empty()) {
      survey_by_oracle(kernels_, scratch_, plan_, progress_);
    } else {
      std::vector<Workplace> worktrees = {scratch_};
      while (worktrees.size() < std::min<std::size_t>(kernels::core_count(), kernels_.size()))
        worktrees.push_back(workshop_.worktree(fmt::format("survey-{}", worktrees.size()), surveyed_));
      survey_by_check(kernels_, worktrees, plan_.check, pin_, progress_);
    }
    for (auto& [path, diagnosis] : kernels_) {
      const Original original = original_of(path);
      if (plan_.optimize && diagnosis.kind == Diagnosis::Kind::wrong) {
        diagnosis = {Diagnosis::Kind::skipped, "it fails the oracle: " + diagnosis.reason,
                     "a run without --optimize, and its branch merged"};
      } else if (needs_work(diagnosis) && !backlog.tickets().contains(original.path) &&
                 entries_at(repository_, base_, original) != entries_at(repository_, surveyed_, original)) {
        diagnosis = {Diagnosis::Kind::skipped, "the branch has a change to it that is not this run's",
                     "that branch merged, or another --branch"};
      }
    }
    note_uncommitted(context_, repository_, path_, families_, kernels_);
    tasks_ = by_task(kernels_, families_);
  }

  /// The files of the task of this kernel, or of this family.
  Original original_of(const std::string& path) const {
    const std::optional<Family> family = family_with(families_, path);
    return family && !family->path.empty() ? Original{base_, family->path, family->others}
                                           : Original{base_, path};
  }

  bool needs_work(const Diagnosis& diagnosis) const {
    return diagnosis.kind == (plan_.optimize ? Diagnosis::Kind::right : Diagnosis::Kind::wrong);
  }

  void open_tasks(Backlog& backlog) {
    const Turn turn(repository_, name_, branch_.shared(), joined_);
    if (joined_) backlog.adopt(tasks_);
    if (branch_.shared()) audit(backlog);
    const std::string tip = branch_.tip();
    for (const auto& [path, diagnosis] : tasks_) {
      throw_if_interrupted();
      const auto ticket = backlog.tickets().find(path);
      // Another machine may have fixed it during the survey.
      const bool done = ticket != backlog.tickets().end() && ticket->second.fixed() &&
                        (plan_.optimize || entries_at(repository_, tip, original_of(path)) !=
                                               entries_at(repository_, surveyed_, original_of(path)));
      if (needs_work(diagnosis) && !done) {
        backlog.queue(path, diagnosis.report);
        ++queued_;
      } else {
        backlog.retire(path, diagnosis.kind == Diagnosis::Kind::right);
      }
    }
  }

  void work(const Backlog& backlog, Story& story) {
    constexpr Duration kBetweenLooks{1000};
    constexpr Duration kBetweenSyncs{5000};
    if (queued_ == 0 || (!plan_.check.empty() && plan_.agent_cmd.empty())) return;
    const std::size_t count = std::min(order_.agents, queued_);
    progress_.say(
        {{fmt::format("{} for {}; fixes land on {}", counted(static_cast<std::int64_t>(queued_), "task"),
                      counted(static_cast<std::int64_t>(count), "agent"), branch_.name())}});
    Plan plan = plan_;
    plan.threads = std::max(1U, kernels::core_count() / static_cast<unsigned>(count));
    if (order_.clones) plan.remote = "origin";
    if (order_.clones && !joined_) workshop_.use_private_log();
    const auto seating = [&](const std::string& name) {
      return order_.clones ? workshop_.clone(name, base_, plan_.remote) : workshop_.worktree(name, base_);
    };
    Crew crew(plan, agent_prefix_, seating, workshop_.folder(), progress_);
    try {
      crew.start(count, count + backlog.tickets().size() * static_cast<std::size_t>(plan.attempts));
      for (Duration synced = progress_.elapsed(); crew.tend(kBetweenLooks);) {
        throw_if_interrupted();
        workshop_.gather(false);
        if (joined_ && progress_.elapsed() - synced >= kBetweenSyncs) {
          repository_.ask({"sync"});
          synced = progress_.elapsed();
        }
        story.follow(crew.running());
      }
    } catch (const Interrupted&) {
      progress_.say({{"Stopping the agents", Style::warning}});
    }
    crew.stop();
    agents_ = crew.started();
    for (const std::string& death : crew.deaths()) context_.warn(death);
    workshop_.gather(true);
    if (joined_) repository_.grite({"sync"});
    story.follow(0);
  }

  /// An agent can move the branch. On a shared one, other runs may have made such changes rightly.
  void take_back_strays(const Backlog& backlog, const std::string& tip_before) {
    std::set<std::string> ours;
    for (const auto& [path, ticket] : backlog.tickets())
      std::ranges::move(original_of(path).paths(), std::inserter(ours, ours.end()));
    const std::string tip = branch_.tip();
    const std::vector<std::string> strays = stray_paths(repository_, tip_before, tip, ours);
    if (strays.empty()) return;
    const bool undone = !branch_.shared() && branch_.restore(tip, tip_before, {strays.begin(), strays.end()});
    context_.warn(fmt::format("{} changed on the branch, by no task of this run{}", fmt::join(strays, ", "),
                              undone ? "; that was taken back" : ": review it"));
  }

  Json result(const Backlog& backlog, const Story& story) {
    const std::string tip = branch_.tip();
    if (!families_.empty()) check_out(scratch_, tip);
    Json result =
        encode_results(kernels_, tickets_by_kernel(backlog, kernels_, families_, scratch_, plan_, progress_),
                       story.efforts());
    result.update({{"branch", branch_.name()},
                   {"base", base_},
                   {"tip", tip},
                   {"optimize", plan_.optimize},
                   {"agents", agents_},
                   {"duration_ms", progress_.elapsed().count()},
                   {"report", nullptr}});
    Words mine = {"mine", "--since", format_rfc3339(started_)};
    add_findings(result, repository_.grite(mine));
    if (order_.report.empty()) return result;
    mine.insert(mine.end(), {"--out", order_.report});
    if (!order_.report.has_extension()) mine.insert(mine.end(), {"--format", "html"});
    if (const Answer answer = repository_.ask(mine); answer.ok()) {
      result["report"] = order_.report.string();
    } else {
      context_.warn("there is no report: " + answer.error.value("message", ""));
    }
    return result;
  }

  Context& context_;
  Order order_;
  Plan& plan_;
  Progress& progress_;
  Timestamp started_ = context_.now();
  Workplace repository_;
  std::string head_;
  /// Of the target, from the root.
  std::string path_;
  Branch branch_;
  std::string name_;
  Workshop workshop_;
  Workplace scratch_;

  PinnedCheck pin_;
  /// Whether the log goes through a remote of the user's.
  bool joined_ = false;
  std::string agent_prefix_;
  std::string base_;
  std::string surveyed_;
  std::vector<Family> families_;
  Survey kernels_;
  /// The same, with the kernels of a family as one entry.
  Survey tasks_;
  std::size_t queued_ = 0;
  std::size_t agents_ = 0;
};

}  // namespace

Json run_repair(Context& context, Order order) {
  // A reader that has gone must not keep the run from clearing up.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  catch_stop_signals();
  Progress progress(context.invocation(), order.silent);
  try {
    return RepairRun(context, std::move(order), progress).to_end();
  } catch (const Interrupted&) {
    progress.show({});
    progress.say({{"Stopped. The same command resumes.", Style::warning}});
    static_cast<void>(std::signal(stop_signal(), SIG_DFL));
    static_cast<void>(std::raise(stop_signal()));
    throw Error(Exit::failure, "the run was interrupted", "the same command resumes");
  }
}

}  // namespace grite::harness
