#include <nlohmann/json.hpp>

#include "grite/commands/envelope.h"
#include "miner/report/formats.h"

namespace grite::miner {
namespace {

Json encode_percentiles(const Percentiles& times) {
  return {{"p50", times.p50.count()},
          {"p90", times.p90.count()},
          {"p99", times.p99.count()},
          {"max", times.max.count()}};
}

Json encode_activity(const Activity& activity) {
  return {{"events", activity.events},
          {"claims", activity.claims},
          {"collisions", activity.collisions},
          {"completions", activity.completions},
          {"duplicates", activity.duplicates},
          {"duplicate_rate", activity.duplicate_rate},
          {"overwrites", activity.overwrites},
          {"goodput", activity.goodput},
          {"hold_ms", encode_percentiles(activity.hold)},
          {"wait_ms", encode_percentiles(activity.wait)}};
}

Json encode_hot_spots(const Trace& trace, const std::vector<HotSpot>& spots) {
  Json json = Json::array();
  for (const HotSpot& spot : spots) {
    json.push_back({{"subject", trace.subjects[spot.subject].key},
                    {"title", trace.subjects[spot.subject].title},
                    {"claims", spot.claims},
                    {"collisions", spot.collisions},
                    {"waits", spot.waits},
                    {"waited_ms", spot.waited.count()}});
  }
  return json;
}

}  // namespace

Json encode_finding(const Trace& trace, const Finding& finding) {
  Json actors = Json::array();
  Json names = Json::array();
  Json evidence = Json::array();
  for (const ActorIndex actor : finding.actors) {
    actors.push_back(trace.actors[actor].id.hex());
    names.push_back(trace.actors[actor].name);
  }
  for (const StepIndex step : finding.evidence) evidence.push_back(trace.steps[step].id.hex());
  return {{"mode", name_of(finding.mode)},
          {"subject", trace.subjects[finding.subject].key},
          {"title", trace.subjects[finding.subject].title},
          {"actors", std::move(actors)},
          {"actor_names", std::move(names)},
          {"evidence", std::move(evidence)},
          {"summary", finding.summary},
          {"wasted_ms", finding.wasted.count()},
          {"visible_in_pull_requests", finding.visible_in_pull_requests},
          {"start_ts", unix_ms(finding.start)},
          {"end_ts", unix_ms(finding.end)}};
}

Json encode_metrics(const Trace& trace, const Metrics& metrics) {
  Json json = encode_activity(metrics);
  json["span_ms"] = metrics.span.count();
  json["fairness"] = metrics.fairness;
  json["peak_concurrency"] = metrics.peak_concurrency;
  json["hottest_tasks"] = encode_hot_spots(trace, metrics.hottest_tasks);
  json["hottest_paths"] = encode_hot_spots(trace, metrics.hottest_paths);
  Json& by_actor = json["by_actor"] = Json::array();
  for (const ActorActivity& activity : metrics.by_actor) {
    const Actor& actor = trace.actors[activity.actor];
    by_actor.push_back({{"actor_id", actor.id.hex()}, {"actor_name", actor.name}});
    by_actor.back().update(encode_activity(activity));
  }
  return json;
}

Json encode_summary(const Report& report) {
  Json problems = Json::array();
  for (const Problem& problem : problems_of(report.analysis)) {
    problems.push_back({{"mode", name_of(problem.mode)},
                        {"count", problem.count},
                        {"wasted_ms", problem.wasted.count()},
                        {"advice", info_of(problem.mode).advice}});
  }
  return {{"problems", std::move(problems)},
          {"metrics", encode_metrics(report.trace, report.analysis.metrics)},
          {"warnings", report.warnings}};
}

void write_json(const Report& report, const Json& summary, Output& output) {
  output.write(R"({"findings":[)");
  std::string_view separator;
  for (const Finding& finding : report.analysis.findings) {
    output.write(std::exchange(separator, ","));
    output.write(to_text(encode_finding(report.trace, finding)));
  }
  output.write("],");
  output.write(std::string_view(to_text(summary)).substr(1));
}

}  // namespace grite::miner
