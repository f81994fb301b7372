#include <fmt/format.h>

#include "grite/commands/csv_cell.h"
#include "miner/report/formats.h"

namespace grite::miner {

void write_csv(const Report& report, Output& output) {
  const Trace& trace = report.trace;
  output.write(
      "mode,subject,title,actors,actor_names,evidence,summary,wasted_ms,visible_in_pull_requests,start,"
      "end\r\n");
  for (const Finding& finding : report.analysis.findings) {
    std::vector<std::string> actors;
    std::vector<std::string_view> names;
    std::vector<std::string> evidence;
    for (const ActorIndex actor : finding.actors) {
      actors.push_back(trace.actors[actor].id.hex());
      names.emplace_back(trace.actors[actor].name);
    }
    for (const StepIndex step : finding.evidence) evidence.push_back(trace.steps[step].id.hex());
    const TracedSubject& subject = trace.subjects[finding.subject];
    output.write(fmt::format(
        "{},{},{},{},{},{},{},{},{},{},{}\r\n", name_of(finding.mode), csv_cell(subject.key),
        csv_cell(subject.title), fmt::join(actors, " "), csv_cell(fmt::to_string(fmt::join(names, " "))),
        fmt::join(evidence, " "), csv_cell(finding.summary), finding.wasted.count(),
        finding.visible_in_pull_requests, format_rfc3339(finding.start), format_rfc3339(finding.end)));
  }
}

}  // namespace grite::miner
