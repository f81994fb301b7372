#include "harness/repair/summary.h"

#include <fmt/format.h>

#include "grite/commands/render.h"

namespace grite::harness {
namespace {

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

std::string why_unfixed(const Ticket& ticket, const Effort& effort) {
  if (!ticket.holder.empty()) return "held by " + ticket.holder;
  if (ticket.still_fails && ticket.task.closed)
    return "other kernels of its task were mended, and it was not";
  if (!ticket.objection.empty()) return "reopened, because " + ticket.objection;
  return effort.note.empty() ? "not tried" : effort.note;
}

Json encode_file(const std::string& path, const Diagnosis& diagnosis, const Ticket& ticket,
                 const Effort& effort) {
  const bool earlier = ticket.fixed() && effort.closer.empty() && effort.attempts.empty();
  const std::string fix = earlier ? "in an earlier run" : effort.fix;
  return {{"path", path},
          {"result", ticket.fixed() ? "fixed" : "unfixed"},
          {"task", ticket.task.id},
          {"edits", ticket.task.original.paths()},
          {"fault", text_or_null(diagnosis.reason)},
          {"note", ticket.fixed() ? fix : why_unfixed(ticket, effort)},
          {"agent", text_or_null(ticket.fixed() ? effort.closer : "")},
          {"verification", text_or_null(ticket.fixed() ? ticket.verification : "")},
          {"attempts", effort.attempts.size()},
          {"candidates", effort.candidates},
          {"same_code", effort.same_code}};
}

void render_skips(const Json& skips, Page& page) {
  for (std::size_t i = 0; i < skips.size(); ++i) {
    const std::string path = skips[i].at("path");
    const std::string reason = skips[i].at("reason");
    page.line({{"skipped ", Style::warning}, {reason.starts_with(path) ? reason : path + ": " + reason}});
    if (i + 1 == skips.size() || skips[i + 1].at("needs") != skips[i].at("needs"))
      page.note({"  needs", Style::dim}, skips[i].at("needs").get<std::string>());
  }
}

std::string effort_text(const Json& result) {
  const std::string time = format_duration(Duration(result.at("duration_ms").get<std::int64_t>()));
  if (result.at("agents") == 0) return fmt::format("It took {}.", time);
  return fmt::format(
      "{}{} by {}, in {}.", counted(result.at("attempts"), "attempt"),
      result.at("candidates") == 0 ? "" : " and " + counted(result.at("candidates"), "candidate"),
      counted(result.at("agents"), "agent"), time);
}

void render_run_findings(const Json& result, Page& page) {
  constexpr std::size_t kMostShown = 10;
  const Json& findings = result.at("findings");
  page.line({{fmt::format("Duplicate rate {:.3g}. The miner has {} for this run{}",
                          result.at("duplicate_rate").get<double>(),
                          findings.empty() ? "no finding" : counted(std::ssize(findings), "finding"),
                          findings.empty() ? "." : ":")}});
  for (std::size_t i = 0; i < std::min(findings.size(), kMostShown); ++i)
    page.row({{{findings[i].at("mode"), Style::warning}}, {{findings[i].at("summary")}}}, 2);
  if (findings.size() > kMostShown) page.line({{"  `grite mine` has the rest", Style::dim}});
  if (result.at("report").is_string()) page.line({{"The report is "}, {result.at("report"), Style::bold}});
}

}  // namespace

Json encode_results(const Survey& survey, const std::map<std::string, Ticket>& tickets,
                    const std::map<std::string, Effort>& efforts) {
  Json result;
  for (const char* list : {"broken", "fixed", "unfixed", "skipped", "passed", "skips", "files"})
    result[list] = Json::array();
  std::set<std::string> counted_tasks;
  std::size_t attempts = 0;
  std::size_t candidates = 0;
  std::size_t same_code = 0;
  for (const auto& [path, diagnosis] : survey) {
    if (const auto ticket = tickets.find(path); ticket != tickets.end()) {
      const auto found = efforts.find(ticket->second.task.id);
      const Effort effort = found == efforts.end() ? Effort() : found->second;
      result["broken"].push_back(path);
      result[ticket->second.fixed() ? "fixed" : "unfixed"].push_back(path);
      result["files"].push_back(encode_file(path, diagnosis, ticket->second, effort));
      if (!counted_tasks.insert(ticket->second.task.id).second) continue;
      attempts += effort.attempts.size();
      candidates += effort.candidates;
      same_code += effort.same_code;
    } else if (diagnosis.kind == Diagnosis::Kind::skipped) {
      result["skipped"].push_back(path);
      result["skips"].push_back({{"path", path}, {"reason", diagnosis.reason}, {"needs", diagnosis.report}});
    } else {
      result["passed"].push_back(path);
    }
  }
  result["attempts"] = attempts;
  result["candidates"] = candidates;
  result["same_code"] = same_code;
  return result;
}

void add_findings(Json& result, const Json& mined) {
  std::set<std::string> tasks;
  for (const Json& file : result.at("files")) tasks.insert(file.at("task"));
  result["duplicate_rate"] = mined.at("metrics").at("duplicate_rate");
  result["metrics"] = mined.at("metrics");
  result["findings"] = Json::array();
  for (const Json& finding : mined.at("findings")) {
    if (tasks.contains(finding.at("subject"))) result["findings"].push_back(finding);
  }
}

void render_summary(const Json& result, Page& page) {
  if (!result.contains("skips")) return;
  render_skips(result.at("skips"), page);
  const bool optimize = result.at("optimize");
  const auto count = [&](const char* list) { return std::ssize(result.at(list)); };
  for (const Json& file : result.at("files")) {
    const bool fixed = file.at("result") == "fixed";
    const std::string note = file.at("note");
    page.row({{fixed ? Span{optimize ? "faster" : "fixed", Style::good}
                     : Span{optimize ? "no faster" : "unfixed", Style::bad}},
              {{file.at("path"), Style::bold}},
              {{file.at("task").get<std::string>().substr(0, 8), Style::id}},
              {{file.at("fault").is_null() ? "" : file.at("fault").get<std::string>()}},
              {{note.substr(0, note.find('\n')), Style::dim}}});
  }
  if (count("broken") + count("passed") == 0) return;
  if (count("broken") + count("skipped") > 0) page.line();
  const std::string kernels = counted(count("broken") + count("passed") + count("skipped"), "kernel");
  const std::string outcome =
      optimize
          ? fmt::format("{} made faster, {} not", count("fixed"), count("unfixed"))
          : fmt::format("{} right, {} fixed, {} unfixed", count("passed"), count("fixed"), count("unfixed"));
  page.line({{fmt::format("{}: {}, {} skipped.", kernels, outcome, count("skipped")), Style::bold},
             {" " + effort_text(result)}});
  if (const std::int64_t same_code = result.value("same_code", 0); same_code > 0)
    page.line({{fmt::format("The gate skipped {} with machine code already tried.",
                            counted(same_code, "candidate"))}});
  render_run_findings(result, page);
  if (count("fixed") == 0) return;
  const std::string branch = shell_word(result.at("branch").get<std::string>());
  page.hint(fmt::format("review with `git log -p HEAD..{0}`, and take it with `git merge {0}`", branch));
}

}  // namespace grite::harness
