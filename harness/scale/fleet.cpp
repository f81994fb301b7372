#include "harness/scale/fleet.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "grite/engine/gate_round.h"
#include "harness/sim_world/sim_engine.h"

namespace grite::harness {
namespace {

HostTerms host_for(const FleetPlan& plan) {
  HostTerms terms = plan.host;
  if (plan.load != Load::queued) terms.slots = 0;
  return terms;
}

/// Enough that the last to ask still has a choice.
std::size_t backlog_for(const FleetPlan& plan) {
  if (plan.load == Load::paths) return 1;
  const std::size_t claims = plan.agents * (plan.load == Load::steady ? plan.rounds + 1 : 1);
  return claims + plan.agents / 4 + 16;
}

class Fleet {
 public:
  Fleet(const FleetPlan& plan, const std::function<void(std::size_t)>& agents_done)
      : plan_(plan), agents_done_(agents_done), scheduler_(plan.seed), host_(host_for(plan), scheduler_) {}

  FleetCosts run() {
    publish_backlog();
    const Duration span = plan_.load == Load::steady ? plan_.work : plan_.host.push_time;
    for (std::size_t clone = 0; clone < plan_.clones(); ++clone)
      scheduler_.spawn([this, clone] { live(clone); }, scheduler_.chance().between({}, span));
    scheduler_.run();
    return std::move(costs_);
  }

 private:
  /// A copy of the first clone, which has fetched the backlog. Its calls are charged to `account`.
  struct Member {
    explicit Member(Fleet& fleet)
        : disk(fleet.first_disk_),
          view(fleet.first_view_.copy()),
          sim(fleet.scheduler_, disk, view, fleet.remote_,
              [this, &fleet](std::span<const RefUpdate> updates) {
                ++(updates.empty() ? account->fetches : account->pushes);
                return updates.empty() ? fleet.host_.fetch() : fleet.host_.push();
              }) {}

    MemoryDisk disk;
    MemoryView view;
    SimEngine sim;
    RequestCosts* account = nullptr;
  };

  void publish_backlog() {
    SimEngine first(scheduler_, first_disk_, first_view_, remote_);
    Caller caller = first.caller("planner");
    ImportPlan backlog;
    for (std::size_t i = 0; i < backlog_for(plan_); ++i) {
      backlog.edits.push_back({subject_of(first.process.random_id<TaskId>()),
                               Create{.fields = {.title = fmt::format("Task {}", i)}}});
    }
    first.engine.import(caller, [&](const View& /*view*/) { return backlog; });
    first.engine.sync(caller);
  }

  void live(std::size_t clone) {
    Member member(*this);
    const std::string actor = fmt::format("agent-{}", clone);
    std::size_t agents = 1;
    if (plan_.load == Load::steady) {
      work_steadily(member, actor);
    } else if (plan_.load == Load::paths) {
      ask(member, actor, PathClaimRequest{{{fmt::format("src/{}.cpp", actor), true}}}, costs_.claims);
    } else if (plan_.load == Load::worktrees) {
      agents = std::min(kWorktreesPerClone, plan_.agents - clone * kWorktreesPerClone);
      ask_through_daemon(member, actor, agents);
    } else {
      ask(member, actor, ClaimRequest{}, costs_.claims);
    }
    agents_done_(agents);
  }

  void work_steadily(Member& member, const std::string& actor) {
    const ClaimRequest claim = {.terms = {.ttl = std::max(kDefaultLease, 4 * plan_.work)}};
    std::optional<Subject> task = ask(member, actor, claim, warm_up_);
    for (std::size_t round = 0; round < plan_.rounds; ++round) {
      member.sim.process.sleep(scheduler_.chance().between(plan_.work / 2, plan_.work * 3 / 2));
      if (task) ask(member, actor, CloseRequest{{*task}}, costs_.closes);
      task = ask(member, actor, claim, costs_.claims);
    }
  }

  std::optional<Subject> ask(Member& member, const std::string& actor, const Request& request,
                             RequestCosts& account) {
    member.account = &account;
    Caller caller = member.sim.caller(actor);
    const Timestamp asked = scheduler_.now();
    return record(account, asked, [&] { return member.sim.engine.perform(caller, request); });
  }

  /// The daemon serves the first request alone, and all that came meanwhile as one batch. It gathers them
  /// with threads, which fibers cannot stand in for, so this hands the same batches to the code behind it.
  void ask_through_daemon(Member& member, const std::string& stem, std::size_t agents) {
    SimEngine& sim = member.sim;
    member.account = &costs_.claims;
    const Request request = ClaimRequest{};
    std::deque<Caller> callers;
    std::deque<Job> jobs;
    std::vector<Job*> queue;
    for (std::size_t i = 0; i < agents; ++i) {
      Caller& caller = callers.emplace_back(sim.caller(fmt::format("{}-{}", stem, i)));
      queue.push_back(&jobs.emplace_back(Job{caller, request}));
    }
    Ledger ledger(sim.store, member.view.uri(), sim.process);
    const Timestamp asked = scheduler_.now();
    for (const std::span<Job*> batch : {std::span(queue).first(1), std::span(queue).subspan(1)}) {
      try {
        Exchange exchange(ledger, sim.engine.keyring(), *sim.transport);
        serve_at_gates(exchange, batch);
      } catch (const Error&) {
        for (Job* job : batch) {
          if (!job->answered()) job->error = std::current_exception();
        }
      }
      for (Job* job : batch) record(costs_.claims, asked, [&] { return job->take(); });
    }
  }

  /// Returns the subject of the outcome, or nothing if grite gave up.
  std::optional<Subject> record(RequestCosts& account, Timestamp asked,
                                const std::function<Outcome()>& answer) {
    std::optional<Subject> subject;
    try {
      subject = checked_subject(answer());
    } catch (const Error& error) {
      if (error.exit() != Exit::environment) throw;
      ++account.gave_up;
    }
    account.waits.push_back(std::chrono::duration<double>(scheduler_.now() - asked).count());
    return subject;
  }

  Subject checked_subject(const Outcome& outcome) {
    const auto fault = [&](std::string_view what) {
      return Error(Exit::failure,
                   fmt::format("{}, under the load {} with {} agents", what, plan_.load_name(), plan_.agents),
                   "this is a fault in grite; the same command gives it again");
    };
    if (outcome.verdict != Verdict::accepted) throw fault("a request was refused with nothing in its way");
    const Event& event = outcome.events.front();
    // A claim that takes over follows a wait longer than a lease.
    const Claim* claim = event.as<Claim>();
    if (claim != nullptr && !won_.insert(event.subject).second && !claim->takes_over)
      throw fault(fmt::format("two agents won {}", event.subject));
    return event.subject;
  }

  const FleetPlan& plan_;
  const std::function<void(std::size_t)>& agents_done_;
  Scheduler scheduler_;
  TimedHost host_;
  CommitTable table_;
  MemoryRemote remote_;
  MemoryDisk first_disk_{table_};
  MemoryView first_view_;
  std::set<Subject> won_;
  RequestCosts warm_up_;
  FleetCosts costs_;
};

}  // namespace

FleetCosts run_fleet(const FleetPlan& plan, const std::function<void(std::size_t)>& agents_done) {
  return Fleet(plan, agents_done).run();
}

}  // namespace grite::harness
