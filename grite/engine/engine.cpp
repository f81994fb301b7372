#include "grite/engine/engine.h"

#include <fmt/format.h>

#include <utility>

#include "grite/engine/audit.h"
#include "grite/engine/combiner.h"
#include "grite/engine/confirmations.h"
#include "grite/engine/gate_round.h"
#include "grite/engine/local_round.h"
#include "grite/engine/notices.h"
#include "grite/engine/signing.h"

namespace grite {
namespace {

bool is_online(const Caller& caller) {
  return caller.remote && !caller.offline;
}

Transport& remote_of(const Caller& caller) {
  if (caller.remote) return *caller.remote;
  throw Error(
      Exit::environment, "this repository has no remote for grite to use",
      "add one with `git remote add origin URL`, name one in grite.remote, or set grite.remote to none");
}

/// Runs `attempt`, and makes a warning of a remote that fails. Returns whether it worked.
bool try_remote(Caller& caller, std::string_view consequence, const std::function<void()>& attempt) {
  try {
    attempt();
    return true;
  } catch (const Error& error) {
    if (error.exit() != Exit::environment) throw;
    caller.warnings.push_back(fmt::format("{}; {}", error.what(), consequence));
    return false;
  }
}

}  // namespace

/// Sends each request its way: to the gates, or straight into the log.
struct Engine::Parts {
  Parts(Store& clone_store, std::string view_path, World& world)
      : store(clone_store),
        keyring(clone_store, world),
        ledger(clone_store, std::move(view_path), world),
        local([this](std::span<Job* const> jobs) { serve_locally(ledger, jobs); }),
        gated([this](std::span<Job* const> jobs) {
          Exchange exchange = open(jobs.front()->caller);
          serve_at_gates(exchange, jobs);
        }) {}

  Exchange open(const Caller& caller) { return {ledger, keyring, remote_of(caller)}; }

  /// A claim in a clone that has not joined is local only if the remote holds no log that others claim
  /// through.
  void look_before_claiming(Caller& caller) {
    const bool seen_empty = RemoteTips::load(store).fetched_at.has_value();
    if (seen_empty) {
      try_remote(caller, "it held no log when last seen, so this claim is local",
                 [&] { open(caller).fetch(); });
    } else {
      open(caller).fetch();
    }
  }

  void serve(Job& job) {
    if (!goes_to_gate(job, has_joined(store))) {
      local.run(job);
    } else if (job.caller.retry) {
      answer_settled_retry(ledger, job);
    }
    if (job.answered()) return;
    if (goes_to_gate(job, has_joined(store))) {
      remote_of(job.caller);
      return gated.run(job);
    }
    const auto outcome_known = store.lock(LockName::remote);
    job.holds_remote = true;
    local.run(job);
  }

  /// A release or reopen passes no gate, but it is judged on fresh news, and others are waiting to hear of
  /// it.
  void serve_and_announce(Job& job) {
    constexpr std::string_view kLater = "other clones will learn of this at the next sync";
    Exchange exchange = open(job.caller);
    const bool reachable = try_remote(job.caller, kLater, [&] { exchange.fetch(); });
    job.holds_remote = true;
    local.run(job);
    if (reachable && job.outcome && job.outcome->verdict == Verdict::accepted) {
      try_remote(job.caller, kLater, [&] { send_all(exchange); });
    }
  }

  void send_all(Exchange& exchange) {
    if (!has_joined(store)) {
      // Claims turn to the gates before the remote holds a log, so that none made in between is called local.
      ledger.write([&](Ledger::Writer& /*locked*/) { join(store); });
    }
    confirm_all(exchange);
    exchange.send_unsent(true);
  }

  /// For a clone that may be gone after this command.
  void push_now(Caller& caller, bool must) {
    if (!caller.sync_always || caller.offline || caller.standalone) return;
    try {
      Exchange exchange = open(caller);
      if (!has_joined(store)) exchange.fetch();
      send_all(exchange);
    } catch (const Error& error) {
      const std::string message = fmt::format("{}; the change is in this clone only", error.what());
      if (must)
        throw Error(error.exit(), message,
                    "run `grite sync` before deleting the clone; do not repeat the command");
      caller.warnings.push_back(message);
    }
  }

  Store& store;
  Keyring keyring;
  Ledger ledger;
  Combiner local;
  Combiner gated;
};

Engine::Engine(Store& store, std::string view_path, World& world)
    : parts_(std::make_unique<Parts>(store, std::move(view_path), world)) {}

Engine::~Engine() = default;

Keyring& Engine::keyring() {
  return parts_->keyring;
}

bool Engine::joined() {
  return has_joined(parts_->store);
}

void Engine::greet(Caller& caller) {
  if (!is_online(caller) || joined()) return;
  constexpr std::string_view kGreeted = "greeted";
  Store& store = parts_->store;
  // Only the note of it is lost. Were the remote out of reach, a claim would pass for a local one.
  if (!RemoteTips::load(store).tips.empty())
    return parts_->ledger.write([&](Ledger::Writer& /*locked*/) { join(store); });
  if (store.head() && !store.note(kGreeted).empty()) return;
  try_remote(caller, "if it holds a log, this clone has not seen it yet", [&] {
    Exchange exchange = parts_->open(caller);
    if (joined()) return;
    store.set_note(kGreeted, "yes\n", Durability::cached);
    exchange.fetch();
  });
}

void Engine::read(const std::function<void(const View&)>& reader) {
  parts_->ledger.read(reader);
}

TaskId Engine::resolve(Caller& caller, std::string_view name) {
  TaskId task;
  const auto look_up = [&] { read([&](const View& view) { task = view.resolve(name); }); };
  try {
    look_up();
    return task;
  } catch (const Error& error) {
    if (error.exit() != Exit::not_found || !is_online(caller)) throw;
  }
  try_remote(caller, "the task may be there", [&] { parts_->open(caller).fetch(); });
  look_up();
  return task;
}

Outcome Engine::perform(Caller& caller, const Request& request) {
  if (is_online(caller) && needs_gate(request) && !joined()) {
    if (caller.sync_always) {
      sync(caller);
    } else if (is_claim(request)) {
      parts_->look_before_claiming(caller);
    }
  }
  Job job = {caller, request};
  if (is_online(caller) && changes_standing(request) && !needs_gate(request) && joined()) {
    parts_->serve_and_announce(job);
  } else {
    parts_->serve(job);
  }
  caller.request = next_request(caller.request);
  Outcome outcome = job.take();
  if (!outcome.events.empty() && outcome.events.front().via == Via::gate) return outcome;
  parts_->push_now(caller, outcome.verdict == Verdict::accepted && !outcome.events.empty() && caller.remote);
  return outcome;
}

void Engine::import(Caller& caller, const std::function<ImportPlan(const View&)>& planner) {
  parts_->ledger.write([&](Ledger::Writer& writer) {
    ImportPlan plan = planner(writer.view());
    writer.add(std::move(plan.imported));
    writer.add(sign_all(writer, std::move(plan.edits), {*caller.signer, parts_->ledger.world().now()}));
  });
  parts_->push_now(caller, caller.remote != nullptr);
}

std::int64_t Engine::adopt(std::span<const CommitId> tips) {
  std::int64_t added = 0;
  parts_->ledger.write([&](Ledger::Writer& writer) { added = writer.absorb({tips.begin(), tips.end()}); });
  return added;
}

void Engine::fetch(Caller& caller, Duration max_age) {
  Exchange exchange = parts_->open(caller);
  const Timestamp now = parts_->ledger.world().now();
  const auto last = exchange.known().fetched_at;
  if (!last || *last > now || now - *last >= max_age) exchange.fetch();
}

SyncReport Engine::sync(Caller& caller) {
  if (caller.offline) throw Error(Exit::bad_input, "a sync needs the remote", "leave out --offline");
  Exchange exchange = parts_->open(caller);
  exchange.fetch();
  parts_->send_all(exchange);
  return exchange.report();
}

SyncState Engine::sync_state() {
  Store& store = parts_->store;
  SyncState state = {.joined = joined()};
  if (!state.joined) {
    read([&](const View& view) { state.unsent = view.event_count(); });
    return state;
  }
  const auto lock = store.lock(LockName::store);
  const RemoteTips known = RemoteTips::load(store);
  state.pending = std::ssize(load_pending(store));
  state.last_fetch = known.fetched_at;
  each_unsent(store, known, [&](std::string_view line) {
    ++state.unsent;
    // An imported event bears its record's time, not the time since which it has waited.
    if (state.unsent_since || line.find(R"("via":"import")") != std::string_view::npos) return;
    const auto decoded = decode(line);
    if (const auto* event = std::get_if<Event>(&decoded)) state.unsent_since = event->ts;
  });
  return state;
}

std::vector<Event> Engine::take_losses(const std::optional<ActorId>& actor) {
  return take_notices(parts_->store, actor);
}

void Engine::rebuild() {
  parts_->ledger.rebuild();
}

std::vector<std::string> Engine::audit() {
  return audit_view(parts_->ledger);
}

}  // namespace grite
