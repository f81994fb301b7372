#include "harness/sim/simulation.h"

#include <atomic>
#include <future>

#include "harness/sim/ending.h"

namespace grite::harness::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostClones = 5;
constexpr std::int64_t kMostSteps = 200'000;

/// One seed's story: a first clone makes tasks, the seats draw commands until none are left, the faults stop.
class Simulation {
 public:
  Simulation(std::uint64_t seed, Sabotage sabotage, bool tracing)
      : fleet_(seed, sabotage, tracing),
        chance_(fleet_.chance()),
        workload_(chance_),
        orders_left_(10 + static_cast<int>(chance_.below(21))),
        pause_(chance_.happens(0.5) ? 100ms : 2s),
        batches_(chance_.happens(0.3) ? 0.3 : 0) {}

  SeedResult run() {
    try {
      play([this] { open(); });
      fleet_.weather = {};
      play([this] { close(); });
    } catch (const std::exception& error) {
      fleet_.journal.fail(Invariant::no_internal_error, error.what());
    }
    fleet_.scheduler.stop();
    return std::move(fleet_.journal.result());
  }

 private:
  /// A place where commands run one after another, in a new process after each crash.
  struct Seat {
    Site& site;
    std::shared_ptr<Process> process;
  };

  void play(std::function<void()> act) {
    fleet_.scheduler.spawn(std::move(act));
    Journal& journal = fleet_.journal;
    while (!journal.failed() && fleet_.scheduler.step()) {
      if (++journal.result().tally[Count::steps] > kMostSteps)
        journal.fail(Invariant::convergence, "the commands never end");
    }
    if (busy_ > 0) journal.fail(Invariant::convergence, "commands wait for each other for ever");
  }

  Process& process_at(Seat& seat) {
    if (!seat.process || seat.process->life().dead()) seat.process = Process::start(fleet_, seat.site);
    return *seat.process;
  }

  void open() {
    for (std::uint64_t left = chance_.happens(0.8) ? 2 + chance_.below(2) : 4; left > 0; --left)
      seats_.push_back({fleet_.add_clone(1 + chance_.below(2))});
    const std::string founder = fleet_.sites.front().actors.front();
    Process& first = process_at(seats_.front());
    for (std::uint64_t left = 1 + chance_.below(3); left > 0; --left)
      workload_.learn(first.run(workload_.create(founder), first.life().random_id<RequestId>()).value());
    if (chance_.happens(0.9)) first.run({.actor = founder, .words = "sync"}, {});

    fleet_.weather = Weather::draw(chance_);
    for (Site& site : fleet_.sites) {
      if (chance_.happens(0.3)) seats_.push_back({site});
      if (fleet_.weather.skew == Duration{}) continue;
      fleet_.journal.count(Count::skewed_clones);
      fleet_.jump_clock(site);
    }
    for (Seat& seat : seats_) occupy(seat);
  }

  void occupy(Seat& seat) {
    ++busy_;
    fleet_.scheduler.spawn([this, &seat] {
      while (orders_left_-- > 0) {
        fleet_.scheduler.sleep(chance_.between(1ms, pause_));
        schedule_faults(seat.site);
        serve(seat);
      }
      --busy_;
    });
  }

  /// They strike at any moment of the command that follows.
  void schedule_faults(Site& site) {
    const auto maybe = [&](double rate, std::function<void()> fault) {
      if (chance_.happens(rate)) fleet_.scheduler.after(chance_.between(0ms, 600ms), std::move(fault));
    };
    fleet_.remember_refs();
    maybe(fleet_.weather.wipe, [this] { fleet_.damage_remote(); });
    maybe(fleet_.weather.skew > Duration{} ? fleet_.weather.clock_jump : 0, [this, &site] {
      fleet_.journal.count(Count::clock_jumps);
      fleet_.jump_clock(site);
    });
    maybe(fleet_.weather.copy, [this, &site] {
      if (fleet_.sites.size() < kMostClones) occupy(seats_.emplace_back(Seat{fleet_.copy(site)}));
    });
  }

  const std::string& any_actor(const Site& site) { return site.actors[chance_.below(site.actors.size())]; }

  void serve(Seat& seat) {
    if (chance_.happens(batches_) && process_at(seat).engine().joined()) {
      std::vector<Order> orders;
      for (std::uint64_t left = 2 + chance_.below(3); left > 0; --left, --orders_left_)
        orders.push_back(workload_.next_gated(any_actor(seat.site)));
      survives(seat, [&](Process& process) {
        for (const Outcome& outcome : process.run_together(orders)) workload_.learn(outcome);
      });
      return;
    }
    const Order order = workload_.next(any_actor(seat.site));
    const auto request = process_at(seat).life().random_id<RequestId>();
    bool retry = false;
    const auto attempt = [&](Process& process) {
      if (const auto outcome = process.run(order, request, retry)) workload_.learn(*outcome);
    };
    // A client whose daemon has died asks again.
    while (!survives(seat, attempt) && chance_.happens(0.5)) {
      fleet_.journal.count(Count::retries);
      retry = true;
    }
  }

  /// Whether the process lived until the command had ended.
  bool survives(Seat& seat, const std::function<void(Process&)>& command) {
    bool ended = false;
    try {
      Process& process = process_at(seat);
      command(process);
      ended = true;
      process.check_view();
    } catch (const Crashed&) {
      // Otherwise it is the whole simulation that is stopping.
      if (!seat.process->life().dead()) throw;
      fleet_.scheduler.sleep(chance_.between(1ms, pause_));
    }
    return ended;
  }

  void close() {
    std::vector<std::shared_ptr<Process>> processes(fleet_.sites.size());
    for (Seat& seat : seats_) {
      auto& chosen = processes[seat.site.number];
      if (chosen) continue;
      process_at(seat);
      chosen = seat.process;
    }
    ++busy_;
    check_ending(fleet_, processes);
    --busy_;
  }

  Fleet fleet_;
  Chance& chance_;
  Workload workload_;
  int orders_left_;
  Duration pause_;
  double batches_;
  std::deque<Seat> seats_;
  int busy_ = 0;
};

}  // namespace

SeedResult simulate(std::uint64_t seed, Sabotage sabotage, bool tracing) {
  return Simulation(seed, sabotage, tracing).run();
}

CampaignResult run_campaign(const Campaign& campaign, const std::function<void(std::uint64_t)>& progress) {
  std::atomic<std::uint64_t> taken = 0;
  const auto work = [&](bool reports) {
    CampaignResult share;
    for (std::uint64_t index = taken++; index < campaign.seeds; index = taken++) {
      if (reports && progress) progress(index);
      SeedResult result = simulate(campaign.first_seed + index, campaign.sabotage);
      share.tally += result.tally;
      if (result.violation)
        share.violations.emplace(campaign.first_seed + index, std::move(*result.violation));
    }
    return share;
  };
  std::vector<std::future<CampaignResult>> others;
  for (unsigned job = 1; job < std::min<std::uint64_t>(campaign.jobs, campaign.seeds); ++job)
    others.push_back(std::async(std::launch::async, work, false));
  CampaignResult all = work(true);
  for (auto& other : others) {
    CampaignResult share = other.get();
    all.tally += share.tally;
    all.violations.merge(share.violations);
  }
  return all;
}

}  // namespace grite::harness::sim
