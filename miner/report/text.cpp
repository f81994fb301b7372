#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "miner/report/formats.h"

namespace grite::miner {
namespace {

constexpr std::size_t kLeadingProblems = 3;
constexpr std::size_t kShownFindings = 10;
constexpr std::size_t kShownActors = 20;
constexpr std::size_t kShownHotSpots = 5;
constexpr std::size_t kShownEvidence = 4;

template <class Row>
std::span<const Row> first_of(const std::vector<Row>& rows, std::size_t most) {
  return std::span(rows).first(std::min(rows.size(), most));
}

void show_heading(Page& page, std::string title) {
  page.line();
  page.line({{std::move(title), Style::bold}});
}

void show_row(Page& page, Span first, const std::vector<std::string>& rest, Style style = Style::plain) {
  std::vector<Text> cells = {{std::move(first)}};
  for (const std::string& cell : rest) cells.push_back({{cell, style}});
  page.row(std::move(cells), 2);
}

void show_rest(Page& page, std::size_t count, std::size_t shown) {
  if (count > shown) page.line({{fmt::format("  and {} more", count - shown), Style::dim}});
}

std::string cost_of(const Problem& problem) {
  const std::string count = counted(problem.count, "finding");
  return problem.wasted > Duration::zero()
             ? fmt::format("{}, {} wasted", count, format_duration(problem.wasted))
             : count;
}

std::string evidence_text(const Trace& trace, const Finding& finding) {
  std::vector<std::string> cited;
  for (const StepIndex step : first_of(finding.evidence, kShownEvidence)) {
    cited.push_back(fmt::format("{} {}", name_of(trace.steps[step].kind), trace.steps[step].id.brief()));
  }
  if (finding.evidence.size() > cited.size())
    cited.push_back(fmt::format("and {} more", finding.evidence.size() - cited.size()));
  return fmt::to_string(fmt::join(cited, ", "));
}

void show_problems(const Report& report, Page& page) {
  const std::vector<Problem> problems = problems_of(report.analysis);
  std::size_t rank = 0;
  for (const Problem& problem : first_of(problems, kLeadingProblems)) {
    page.line();
    page.line({{fmt::format("{}. ", ++rank), Style::bold},
               {std::string(name_of(problem.mode)), Style::bad},
               {"  " + cost_of(problem), Style::bold}});
    page.line({{"   Worst:     ", Style::dim}, {problem.costliest->summary}});
    page.line({{"   Evidence:  ", Style::dim}, {evidence_text(report.trace, *problem.costliest)}});
    page.line({{"   To do:     ", Style::dim}, {std::string(info_of(problem.mode).advice), Style::good}});
  }
  if (problems.size() > rank) show_heading(page, "Also found");
  for (const Problem& problem : std::span(problems).subspan(rank)) {
    show_row(page, {std::string(name_of(problem.mode)), Style::warning}, {cost_of(problem)});
  }
}

void show_findings(const Report& report, Page& page) {
  const std::vector<Finding>& findings = report.analysis.findings;
  if (findings.size() <= std::min(problems_of(report.analysis).size(), kLeadingProblems)) return;
  show_heading(page, "Costliest findings");
  for (const Finding& finding : first_of(findings, kShownFindings)) {
    show_row(page, {std::string(name_of(finding.mode)), Style::warning},
             {format_duration(finding.wasted), finding.summary});
  }
  show_rest(page, findings.size(), kShownFindings);
}

void show_hot_spots(const Trace& trace, std::string title, const std::vector<HotSpot>& spots, Page& page) {
  if (spots.empty()) return;
  show_heading(page, std::move(title));
  for (const HotSpot& spot : first_of(spots, kShownHotSpots)) {
    show_row(page, {counted(spot.collisions, "collision")},
             {counted(spot.waits, "wait"), counted(spot.claims, "claim"), trace.label(spot.subject)});
  }
}

void show_actors(const Report& report, Page& page) {
  std::vector<ActorActivity> actors = report.analysis.metrics.by_actor;
  const auto name = [&](const ActorActivity& each) -> const std::string& {
    return report.trace.actors[each.actor].name;
  };
  std::ranges::sort(actors, [&](const ActorActivity& a, const ActorActivity& b) {
    return std::tie(b.collisions, b.claims, name(a), a.actor) <
           std::tie(a.collisions, a.claims, name(b), b.actor);
  });
  show_heading(page, "By actor");
  show_row(page, {"actor", Style::dim},
           {"claims", "collisions", "completions", "duplicates", "overwrites", "hold p50", "wait p90"},
           Style::dim);
  for (const ActorActivity& each : first_of(actors, kShownActors)) {
    show_row(page, {name(each), Style::actor},
             {fmt::to_string(each.claims), fmt::to_string(each.collisions), fmt::to_string(each.completions),
              fmt::to_string(each.duplicates), fmt::to_string(each.overwrites),
              format_duration(each.hold.p50), format_duration(each.wait.p90)});
  }
  show_rest(page, actors.size(), kShownActors);
}

}  // namespace

void write_text(const Report& report, Page& page) {
  const auto& [findings, metrics] = report.analysis;
  page.line({findings.empty() ? Span{"No findings", Style::good}
                              : Span{counted(std::ssize(findings), "finding"), Style::bold},
             {fmt::format(" in {} by {} over {}.", counted(metrics.events, "event"),
                          counted(std::ssize(metrics.by_actor), "actor"), format_duration(metrics.span))}});
  if (metrics.events == 0) return;
  show_problems(report, page);
  show_heading(page, "Metrics");
  for (const Headline& headline : headlines_of(report.analysis))
    show_row(page, {headline.label, Style::dim}, {headline.value});
  show_actors(report, page);
  show_hot_spots(report.trace, "Hottest tasks", metrics.hottest_tasks, page);
  show_hot_spots(report.trace, "Hottest paths", metrics.hottest_paths, page);
  show_findings(report, page);
  if (findings.empty()) return;
  page.line();
  page.hint("`--out report.html` shows every finding on a timeline, and `--json` lists them");
}

}  // namespace grite::miner
