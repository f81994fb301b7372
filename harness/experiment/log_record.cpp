#include "harness/experiment/log_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "harness/cli/stop.h"
#include "harness/experiment/desk.h"

namespace grite::harness::experiment {
namespace {

/// What the events say that the miner does not.
struct Reading {
  std::multiset<std::string> writes;
  std::vector<Work> completions;
  std::multiset<std::string> tasks_closed_at_gate;
  std::int64_t refused_closes = 0;

  void add(const Json& event) {
    const std::string kind = event.at("kind");
    const Json& data = event.at("data");
    if (event.at("via") == "import") return;
    if (kind == "close" && event.at("via") == "gate") tasks_closed_at_gate.insert(event.at("subject"));
    if (!event.at("confirms").is_null()) return;
    if (kind == "collision" && data.value("action", "") == "close" && !data.contains("withdraws"))
      ++refused_closes;
    if (kind == "close") {
      if (const auto work = work_in(data.value("reason", ""))) completions.push_back(*work);
    }
    if (kind == "claim" || kind == "release" || kind == "update" || kind == "close") {
      writes.insert(
          write_key(kind, event.at("actor_name").get<std::string>(), event.at("subject").get<std::string>()));
    }
  }
};

/// An edit overwrites when the one before it was another agent's.
std::int64_t testified_overwrites(const Testimony& testimony) {
  std::vector<Work> edits = testimony.completions;
  edits.insert(edits.end(), testimony.refused.begin(), testimony.refused.end());
  std::ranges::sort(edits, {}, [](const Work& work) { return std::pair(work.task, work.last_round); });
  std::int64_t count = 0;
  for (std::size_t i = 1; i < edits.size(); ++i)
    count += edits[i].task == edits[i - 1].task && edits[i].agent != edits[i - 1].agent ? 1 : 0;
  return count;
}

void trace_writes(std::multiset<std::string> logged, const Testimony& testimony, Audit& audit) {
  for (const Json& record : testimony.records) {
    for (const Json& write : record)
      audit.lost_writes += logged.extract(write.get<std::string>()).empty() ? 1 : 0;
  }
  if (logged.empty()) return;
  audit.mismatches.push_back(fmt::format("writes in the log that no agent recorded: {}, such as the {}",
                                         logged.size(), *logged.begin()));
}

std::string export_of(const Workplace& clone) {
  clone.grite({"export", "--format", "jsonl", "--out", "log.jsonl"});
  return read_file(clone.dir() / "log.jsonl");
}

bool has_converged(const Site& site) {
  const auto state = [](const Workplace& clone) {
    throw_if_interrupted();
    const Json status = clone.grite({"status", "--offline"});
    return std::pair(status.at("digest"), status.at("events"));
  };
  const auto of_remote = state(site.founder);
  return std::ranges::all_of(site.clones, [&](const Workplace& clone) { return state(clone) == of_remote; });
}

}  // namespace

void publish_log(const Site& site, const Pool& pool) {
  constexpr std::string_view kCreated = "2026-01-01T00:00:00Z";
  std::string backlog;
  for (TaskNumber task = 0; task < pool.size(); ++task) {
    Json line = {{"id", task_name(task)},
                 {"title", task_name(task)},
                 {"created_at", kCreated},
                 {"updated_at", kCreated}};
    for (const TaskNumber need : pool[task].needs) {
      line["dependencies"].push_back(
          {{"issue_id", task_name(task)}, {"depends_on_id", task_name(need)}, {"type", "blocks"}});
    }
    backlog += line.dump() + '\n';
  }
  site.founder.grite({"import", "-", "--format", "beads", "--offline"}, std::move(backlog));
  site.founder.grite({"sync"});
}

Audit audit_export(const Workplace& miner, std::string log, const Testimony& testimony) {
  Reading reading;
  for (const std::string_view line : split(log, '\n')) reading.add(Json::parse(line));
  const Json mined = miner.grite({"mine", "--log", "-"}, log);
  const Json& metrics = mined.at("metrics");
  const std::set<std::string> closed(reading.tasks_closed_at_gate.begin(),
                                     reading.tasks_closed_at_gate.end());

  Audit audit{.completions = std::move(reading.completions),
              .duplicate_rate = metrics.at("duplicate_rate"),
              .overwrites = metrics.at("overwrites"),
              .double_closes = std::ssize(reading.tasks_closed_at_gate) - std::ssize(closed),
              .refused_closes = reading.refused_closes,
              .log = std::move(log)};
  auto& findings = audit.findings.emplace();
  for (const Json& problem : mined.at("problems")) findings[problem.at("mode")] = problem.at("count");
  trace_writes(std::move(reading.writes), testimony, audit);

  const auto distinct = static_cast<std::int64_t>(distinct_tasks(testimony.completions));
  audit.compare("completions", metrics.at("completions"), std::ssize(testimony.completions));
  audit.compare("duplicates", metrics.at("duplicates"), std::ssize(testimony.completions) - distinct);
  audit.compare("closed tasks", std::ssize(closed), distinct);
  audit.compare("overwrites", audit.overwrites, testified_overwrites(testimony));
  audit.compare("refused closes", audit.refused_closes, std::ssize(testimony.refused));
  audit.compare("events whose signature fails", std::ssize(mined.at("rejected")), 0);
  if (std::multiset(audit.completions.begin(), audit.completions.end()) !=
      std::multiset(testimony.completions.begin(), testimony.completions.end())) {
    audit.mismatches.emplace_back(
        "the closes in the log name other tasks, agents or rounds than the agents do");
  }
  return audit;
}

Audit audit_log(const Site& site, const Testimony& testimony) {
  site.founder.grite({"sync"});
  std::string log = export_of(site.founder);
  if (site.leases) log += export_of(*site.leases);
  Audit audit = audit_export(site.founder, std::move(log), testimony);
  audit.converged = has_converged(site);
  return audit;
}

}  // namespace grite::harness::experiment
