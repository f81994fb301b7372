#include "harness/sim_world/memory_transport.h"

#include <stdexcept>

namespace grite::harness {
namespace {

bool is_answered(const Fate& fate) {
  return !fate.request_lost && !fate.reply_lost && !fate.timed_out && fate.arrives <= fate.returns;
}

Error unanswered(const Fate& fate) {
  return {Exit::environment, fate.timed_out ? "the simulated remote did not answer in time"
                                            : "cannot reach the simulated remote"};
}

}  // namespace

Fate MemoryTransport::begin(std::span<const RefUpdate> updates) {
  store_.process().check_alive();
  if (!store_.holds(LockName::remote) || store_.holds(LockName::store))
    throw std::logic_error("the network is used without the remote lock, or with the store lock");
  Fate fate = fate_ ? fate_(updates) : Fate{};
  store_.process().check_alive();
  return fate;
}

void MemoryTransport::fetch() {
  const Fate fate = begin({});
  ++remote_.counters().fetches;
  SimProcess& process = store_.process();
  if (!is_answered(fate)) {
    process.sleep(fate.returns);
    throw unanswered(fate);
  }
  process.sleep(fate.arrives);
  Tips tips = remote_.refs();
  process.sleep(fate.returns - fate.arrives);
  store_.disk().receive(std::move(tips));
}

PushResult MemoryTransport::push(std::span<const RefUpdate> updates) {
  if (updates.empty()) return {};
  const Fate fate = begin(updates);
  ++remote_.counters().pushes;
  std::vector<RefUpdate> sent;
  for (const RefUpdate& update : updates) {
    if (!store_.disk().find(update.commit)) throw std::logic_error("a commit is pushed that the store lacks");
    if (!fate.request_lost && !fate.skipped.contains(update.ref)) sent.push_back(update);
  }

  // The push is on its way whatever becomes of the process.
  const auto reply = std::make_shared<std::optional<std::set<std::string>>>();
  SimProcess& process = store_.process();
  process.scheduler().after(fate.arrives, [&remote = remote_, sent = std::move(sent), reply] {
    std::set<std::string>& accepted = reply->emplace();
    for (const RefUpdate& update : sent) {
      if (remote.update(update)) accepted.insert(update.ref);
    }
  });
  process.sleep(fate.returns);
  if (!is_answered(fate)) return {.failure = unanswered(fate), .timed_out = fate.timed_out};
  while (!*reply) process.sleep({});

  PushResult result = {.accepted = **reply};
  if (result.accepted.size() < updates.size())
    result.failure = Error(Exit::environment, "the simulated remote refused the push");
  return result;
}

}  // namespace grite::harness
