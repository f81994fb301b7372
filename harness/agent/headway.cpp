#include "harness/agent/headway.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/agent/editors.h"
#include "harness/agent/excerpt.h"
#include "harness/cli/stop.h"
#include "harness/judge/family_state.h"

namespace grite::harness {
namespace {

constexpr std::size_t kFaultQuoted = 600;

std::string faults_in_lines(const std::map<std::string, std::string>& failing) {
  std::string text;
  for (const auto& [kernel, fault] : failing) text += fmt::format("\n{}: {}", kernel, fault);
  return text;
}

}  // namespace

Headway::Headway(Family family, std::filesystem::path root, Texts start, std::string_view report,
                 kernels::Oracle& oracle, const Plan& plan)
    : family_(std::move(family)),
      root_(std::move(root)),
      oracle_(oracle),
      options_(oracle_options_of(plan)),
      kept_(std::move(start)) {
  write_texts(root_, kept_);
  const FamilyState state(family_, root_);
  // The others passed the survey that opened the task, but a later one may have found more.
  for (const bool reported : {true, false}) {
    if (!failing_.empty()) break;
    for (const auto& [name, kernel] : state.kernels()) {
      if (reported_case(report, name).has_value() != reported) continue;
      try {
        if (std::string fault = fault_of(kernel); !fault.empty()) failing_[name] = std::move(fault);
      } catch (const Error& error) {
        if (error.exit() != Exit::bad_input && error.exit() != Exit::environment) throw;
      }
    }
  }
}

std::string Headway::fault_of(const kernels::KernelFile& kernel) {
  try {
    const auto failure = oracle_.verify(kernel, options_).failure;
    if (!failure) return "";
    return fmt::format("{}{}{}: {}", name_of(failure->fault), failure->test.empty() ? "" : " in the case ",
                       failure->test, opening_of(failure->message, kFaultQuoted));
  } catch (const kernels::Stopped&) {
    throw_if_interrupted();
    throw;
  }
}

Headway::Outcome Headway::try_out(const Texts& texts) {
  write_texts(root_, kept_);
  const FamilyState before(family_, root_);
  Outcome outcome{.failing = failing_};
  std::map<std::string, std::string> suspects;
  write_texts(root_, texts);
  try {
    const FamilyState after(family_, root_);
    if (const auto refusal = before.trespass_in(after))
      outcome.objection = "The edit is refused: " + refusal->message;
    for (const std::string& name : outcome.objection.empty() ? before.changed_in(after) : Words()) {
      const std::string fault = fault_of(after.kernels().at(name));
      if (fault.empty()) {
        outcome.failing.erase(name);
      } else {
        (failing_.contains(name) ? outcome.failing : suspects)[name] = fault;
      }
    }
    write_texts(root_, kept_);
    std::erase_if(suspects,
                  [&](const auto& one) { return !fault_of(before.kernels().at(one.first)).empty(); });
    if (!suspects.empty()) outcome.objection = "The edit breaks what passed:" + faults_in_lines(suspects);
  } catch (const Error& error) {
    if (error.exit() != Exit::bad_input && error.exit() != Exit::environment) throw;
    outcome.objection = fmt::format("The edit changes a kernel that then gets no verdict: {}", error.what());
  }
  write_texts(root_, kept_);
  return outcome;
}

void Headway::keep(const Texts& texts, Outcome outcome) {
  kept_ = texts;
  failing_ = std::move(outcome.failing);
  has_gains_ = true;
  write_texts(root_, kept_);
}

bool Headway::keep_if_mending(const Texts& texts, const std::string& kernel) {
  Outcome outcome = try_out(texts);
  if (!outcome.objection.empty() || outcome.failing.contains(kernel)) return false;
  keep(texts, std::move(outcome));
  return true;
}

std::string Headway::weigh(const Texts& texts) {
  Outcome outcome = try_out(texts);
  if (!outcome.objection.empty()) return outcome.objection;
  if (outcome.failing.empty()) return "";
  const std::string rest = faults_in_lines(outcome.failing);
  if (outcome.failing.size() == failing_.size()) return "The edit mends no kernel:" + rest;
  keep(texts, std::move(outcome));
  return "The edit is kept, but these still fail:" + rest;
}

std::optional<Texts> Headway::take_gains() {
  return std::exchange(has_gains_, false) ? std::optional(kept_) : std::nullopt;
}

}  // namespace grite::harness
