#include "harness/sim/process.h"

#include "grite/engine/gate_round.h"
#include "grite/log/place.h"
#include "harness/sim/forwarding_store.h"

namespace grite::harness::sim {

class Process::WatchedStore final : public ForwardingStore {
 public:
  explicit WatchedStore(Process& process) : ForwardingStore(process.disk_), process_(process) {}

  CommitId write_commit(std::span<const CommitId> parents, std::string_view message) override {
    const CommitId commit = ForwardingStore::write_commit(parents, message);
    Fleet& fleet = process_.fleet_;
    fleet.witness.chronicle().add(commit, parents, message,
                                  {process_.site_.number, process_.begun_, fleet.fastest_clock()});
    return commit;
  }

  std::string note(std::string_view name) override {
    return name == kPlaceNote ? std::to_string(process_.site_.number) : ForwardingStore::note(name);
  }

  void set_head(const CommitId& commit) override {
    ForwardingStore::set_head(commit);
    process_.fleet_.witness.sees_head(process_.site_.number, commit);
    // The log is now ahead of the view.
    process_.pass_hazard();
    process_.life_.check_alive();
  }

 private:
  Process& process_;
};

std::shared_ptr<Process> Process::start(Fleet& fleet, Site& site) {
  auto process = std::make_shared<Process>(fleet, site);
  site.processes.push_back(process);
  return process;
}

Process::Process(Fleet& fleet, Site& site)
    : fleet_(fleet),
      site_(site),
      name_(fmt::format("clone {}", site.number)),
      life_(fleet.scheduler, site.skew),
      disk_(site.disk, life_),
      watched_(std::make_unique<WatchedStore>(*this)),
      store_(sabotaged(fleet.sabotage, *watched_, site.older_head)),
      transport_(sabotaged(fleet.sabotage,
                           std::make_shared<MemoryTransport>(
                               fleet.remote, disk_, [this](auto updates) { return fate_of(updates); }),
                           fleet.remote)),
      engine_(*store_, site.view.uri(), life_),
      ledger_(*store_, site.view.uri(), life_) {
  disk_.before_write([this](MemoryStore::Write /*write*/, std::string_view /*note*/) { pass_hazard(); });
}

void Process::pass_hazard() {
  if (fuse_ && (*fuse_)-- == 0) die();
}

void Process::die() {
  fuse_.reset();
  if (life_.dead()) return;
  if (fleet_.chance().happens(fleet_.weather.power_cut)) return fleet_.cut_power(site_);
  fleet_.journal.count(Count::kills);
  fleet_.journal.say("{} has a process killed", name_);
  life_.crash();
}

Fate Process::fate_of(std::span<const RefUpdate> updates) {
  pass_hazard();
  if (life_.dead()) return {};
  Fate fate = fleet_.weather.fate(updates, name_, fleet_.chance(), fleet_.journal);
  if (fuse_ && fleet_.chance().happens(0.3)) {
    if (serving_) fleet_.witness.hears_failure(*serving_);
    fleet_.scheduler.after(fleet_.chance().between({}, fate.returns - Duration{1}),
                           [weak = weak_from_this()] {
                             if (const auto process = weak.lock()) process->die();
                           });
  }
  if (fate.arrives > fate.returns) {
    fleet_.scheduler.after(fate.arrives + Duration{1}, [&fleet = fleet_, update = updates.front()] {
      const auto tip = fleet.remote.refs().find(update.ref);
      if (tip != fleet.remote.refs().end() && tip->second == update.commit)
        fleet.journal.count(Count::late_landings);
    });
  }
  return fate;
}

Caller Process::begin(const Order& order, const RequestId& request) {
  constexpr std::uint64_t kHazardsInACommand = 14;
  begun_ = fleet_.fastest_clock();
  fuse_.reset();
  if (fleet_.chance().happens(fleet_.weather.crash)) fuse_ = fleet_.chance().below(kHazardsInACommand);
  fleet_.journal.count(Count::commands);
  fleet_.journal.say("{}, {}: {}", name_, order.actor, order.words);
  return {.signer = engine_.keyring().signer(order.actor),
          .remote = transport_,
          .offline = order.offline,
          .sync_always = order.sync_always,
          .request = request};
}

void Process::hear(const Order& order, const Outcome& outcome, bool joined) {
  constexpr auto kAnswers = std::to_array<std::string_view>({"yes", "no", "nothing ready"});
  fleet_.journal.say("{}, {}: {} -> {}", name_, order.actor, order.words,
                     kAnswers.at(static_cast<std::size_t>(outcome.verdict)));
  fleet_.witness.hears(site_.number, site_.disk.head(), outcome,
                       joined && !order.offline && needs_gate(order.request.value()));
}

void Process::hear(const Order& order, const Error& error, const RequestId& request) {
  fleet_.journal.say("{}, {}: {} -> exit {}: {}", name_, order.actor, order.words,
                     static_cast<int>(error.exit()), error.what());
  fleet_.witness.hears_failure(request);
  const std::string_view message = error.what();
  if (error.exit() == Exit::environment && message.find("the simulated remote") != std::string_view::npos) {
    fleet_.journal.count(Count::remote_errors);
  } else if (error.exit() != Exit::not_found && error.exit() != Exit::bad_input) {
    fleet_.journal.fail(Invariant::no_internal_error, error.what());
  }
}

std::optional<Outcome> Process::run(const Order& order, const RequestId& request, bool retry) {
  serving_ = request;
  Caller caller = begin(order, request);
  caller.retry = retry;
  if (retry) fleet_.witness.hears_retry(request);
  try {
    engine_.greet(caller);
    if (!order.request) {
      fleet_.journal.count(Count::refs_restored, engine_.sync(caller).restored);
      return std::nullopt;
    }
    // A retry is answered by its first try, which may have come before the clone joined.
    const bool joined = engine_.joined() && !retry;
    Outcome outcome = engine_.perform(caller, *order.request);
    pass_hazard();
    life_.check_alive();
    hear(order, outcome, joined);
    return outcome;
  } catch (const Error& error) {
    life_.check_alive();
    hear(order, error, request);
    return std::nullopt;
  }
}

std::vector<Outcome> Process::run_together(std::span<const Order> orders) {
  fleet_.journal.count(Count::batches);
  serving_.reset();
  std::deque<Caller> callers;
  std::deque<Job> jobs;
  std::vector<Job*> batch;
  for (const Order& order : orders) {
    callers.push_back(begin(order, life_.random_id<RequestId>()));
    batch.push_back(&jobs.emplace_back(Job{callers.back(), order.request.value()}));
  }
  try {
    Exchange exchange(ledger_, engine_.keyring(), *transport_);
    serve_at_gates(exchange, batch);
  } catch (const Error&) {
    for (Job& job : jobs) {
      if (!job.answered()) job.error = std::current_exception();
    }
  }
  life_.check_alive();
  std::vector<Outcome> outcomes;
  for (std::size_t i = 0; i < orders.size(); ++i) {
    try {
      outcomes.push_back(jobs[i].take());
      hear(orders[i], outcomes.back(), true);
    } catch (const Error& error) {
      hear(orders[i], error, callers[i].request);
    }
  }
  return outcomes;
}

void Process::check_view() {
  fuse_.reset();
  engine_.read([&](const View& view) { fleet_.witness.check_view(view, fleet_.chance()); });
}

}  // namespace grite::harness::sim
