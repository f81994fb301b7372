#include "harness/agent/plan.h"

#include <nlohmann/json.hpp>

#include "grite/base/error.h"
#include "harness/judge/conventions.h"

namespace grite::harness {
namespace {

void each_member(auto& plan, auto visit) {
  visit("label", plan.label);
  visit("queue", plan.queue);
  visit("run", plan.run);
  visit("check", plan.check);
  visit("check_command", plan.check_command);
  visit("branch", plan.branch);
  visit("remote", plan.remote);
  visit("optimize", plan.optimize);
  visit("agent_cmd", plan.agent_cmd);
  visit("backend", plan.backend);
  visit("seed", plan.seed);
  visit("attempts", plan.attempts);
  visit("candidates", plan.candidates);
  visit("memory", plan.memory);
  visit("threads", plan.threads);
}

}  // namespace

Json encode(const Plan& plan) {
  Json json = {{"attempt_limit_ms", plan.attempt_limit.count()}, {"lease_ms", plan.lease.count()}};
  each_member(plan, [&](const char* name, const auto& value) { json[name] = value; });
  return json;
}

Plan decode_plan(const Json& json) {
  try {
    Plan plan{.attempt_limit = Duration{json.at("attempt_limit_ms").get<std::int64_t>()},
              .lease = Duration{json.at("lease_ms").get<std::int64_t>()}};
    each_member(plan, [&](const char* name, auto& value) { json.at(name).get_to(value); });
    if (plan.queue.empty() || plan.run.empty() || plan.branch.empty())
      throw Error(Exit::bad_input, "that is no plan of `grite repair`: it needs a queue, a run and a branch");
    return plan;
  } catch (const Json::exception& fault) {
    throw Error(Exit::bad_input, std::string("that is no plan of `grite repair`: ") + fault.what());
  }
}

std::string check_of(const Plan& plan) {
  return plan.check.empty() ? std::string(plan.optimize ? kFasterCheck : kOracleCheck) : plan.check;
}

}  // namespace grite::harness
