#include "harness/experiment/agent.h"

#include <chrono>

#include "harness/experiment/arm.h"

namespace grite::harness::experiment {
namespace {

Work work_named(const Json& note) {
  if (const auto work = work_in(note)) return *work;
  throw Error(Exit::bad_input, "an order names no work: " + note.dump());
}

Seat seat_in(const Workplace& clone, const Json& briefing) {
  const std::string name = briefing.at("name");
  Seat seat{.name = name,
            .tasks = clone.as(name),
            .pool_size = briefing.at("pool_size"),
            .dice = Dice(briefing.at("seed"), name),
            .done = briefing.at("done")};
  if (briefing.contains("leases")) {
    const Json& leases = briefing.at("leases");
    seat.leases =
        Workplace(leases.at("dir").get<std::string>(), Environment(leases.at("env").get<Words>())).as(name);
  }
  return seat;
}

class ScriptedAgent {
 public:
  ScriptedAgent(const Workplace& clone, const Json& briefing)
      : seat_(seat_in(clone, briefing)),
        tactic_(arm_named(briefing.at("arm").get<std::string>()).tactic(seat_)) {
    if (briefing.contains("abandoned")) tactic_->clear_after(work_named(briefing.at("abandoned")));
  }

  Json obey(const Json& order) {
    const std::string verb = order.at("do");
    if (verb == "take") return take();
    if (verb == "finish") return finish(work_named(order.at("work")));
    if (verb == "catch_up") return tactic_->catch_up();
    if (verb == "record") return tactic_->record();
    if (verb == "disconnect") {
      seat_.online = false;
    } else if (verb == "reconnect") {
      seat_.online = true;
      tactic_->reconnect();
    } else if (verb == "deliver") {
      tactic_->deliver();
    } else {
      throw Error(Exit::bad_input, "there is no order " + verb);
    }
    return nullptr;
  }

 private:
  Json take() {
    const auto task = tactic_->take();
    return task ? Json(*task) : Json();
  }

  bool finish(const Work& work) {
    const bool closed = tactic_->finish(work);
    if (closed) seat_.done.insert(work.task);
    return closed;
  }

  Seat seat_;
  std::unique_ptr<Tactic> tactic_;
};

}  // namespace

Json encode_briefing(const Briefing& briefing) {
  Json json = {{"arm", briefing.arm},
               {"name", briefing.name},
               {"seed", briefing.seed},
               {"pool_size", briefing.pool_size},
               {"done", briefing.done}};
  if (briefing.leases)
    json["leases"] = {{"dir", briefing.leases->dir().string()}, {"env", briefing.leases->env().entries()}};
  if (briefing.abandoned) json["abandoned"] = note_of(*briefing.abandoned);
  return json;
}

void serve_orders(const Workplace& clone, Channel channel) {
  std::optional<ScriptedAgent> agent;
  while (const auto order = channel.receive()) {
    const auto start = std::chrono::steady_clock::now();
    Json reply = {{"answer", nullptr}};
    try {
      if (agent) {
        reply["answer"] = agent->obey(*order);
      } else {
        agent.emplace(clone, *order);
      }
    } catch (const std::exception& error) {
      reply = {{"error", error.what()}};
    }
    reply["us"] = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds{1};
    channel.send(reply);
  }
}

}  // namespace grite::harness::experiment
