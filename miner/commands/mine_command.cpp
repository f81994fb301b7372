#include "miner/commands/mine_command.h"

#include <fmt/format.h>

#include "grite/commands/envelope.h"
#include "grite/commands/files.h"
#include "grite/commands/page_options.h"
#include "grite/commands/reply.h"
#include "miner/commands/options.h"
#include "miner/commands/sources.h"
#include "miner/report/formats.h"

namespace grite::miner {
namespace {

constexpr std::size_t kNamedRejections = 10;

/// A report, with what its JSON says besides the findings.
struct Mined {
  Report report;
  std::vector<Rejection> rejected;

  Json summary() const {
    Json json = encode_summary(report);
    json["rejected"] = Json::array();
    for (const auto& [line, reason] : rejected)
      json["rejected"].push_back({{"line", line}, {"reason", reason}});
    return json;
  }
};

void check_destination(const Context& context, const Wishes& wishes) {
  if (wishes.format == "sqlite" && wishes.out == "-" && context.console().is_terminal(Channel::out)) {
    throw Error(Exit::bad_input, "a database cannot be shown on a terminal", "add --out FILE");
  }
  const std::string log = context.args().text("--log").value_or("-");
  std::error_code absent;
  if (log != "-" && std::filesystem::equivalent(context.cwd() / log, context.cwd() / wishes.out, absent)) {
    throw Error(Exit::bad_input, "the report would replace the log that it is made from",
                "give --out another file");
  }
}

void read_source(Context& context, ProgressBar& progress, Mined& mined) {
  Report& report = mined.report;
  const auto log = context.args().text("--log");
  if (!log) {
    report.trace = trace_repository(context, progress);
    report.source = context.repository().folder;
    report.warnings = context.take_warnings();
    return;
  }
  report.trace = trace_export(context, *log, progress, mined.rejected);
  report.source = *log == "-" ? "standard input" : std::filesystem::path(*log).filename().string();
  const std::size_t count = mined.rejected.size();
  for (const auto& [line, reason] : std::span(mined.rejected).first(std::min(count, kNamedRejections))) {
    report.warnings.push_back(
        fmt::format("{}, line {}: left out a forged or damaged event: {}", report.source, line, reason));
  }
  if (count > kNamedRejections)
    report.warnings.push_back(fmt::format("left out {} more; --json lists them", count - kNamedRejections));
  if (report.trace.steps.empty()) report.warnings.push_back(report.source + " has no events");
}

Mined analyse(Context& context, MineOptions options) {
  ProgressBar progress(context);
  options.progress = [&](std::size_t done, std::size_t total) { progress.show("Mining", done, total); };
  Mined mined{.report = {.since = options.since}};
  try {
    read_source(context, progress, mined);
    mined.report.analysis = mine(mined.report.trace, options);
  } catch (...) {
    progress.erase();
    throw;
  }
  progress.erase();
  return mined;
}

void write_format(const Mined& mined, const std::string& format, const Page::Options& looks, Output& output) {
  if (format == "csv") return write_csv(mined.report, output);
  if (format == "sqlite") return write_sqlite(mined.report, output);
  if (format == "html") return write_html(mined.report, output);
  if (format == "json") {
    write_json(mined.report, mined.summary(), output);
    return output.write("\n");
  }
  Page page(output, looks);
  write_text(mined.report, page);
  page.end_table();
}

void enforce(const Report& report, const std::vector<Mode>& fail_on) {
  const auto fails = [&](Mode mode) { return std::ranges::count(fail_on, mode) > 0; };
  std::vector<std::string> found;
  for (const Problem& problem : problems_of(report.analysis)) {
    if (fails(problem.mode)) found.push_back(fmt::format("{} ({})", name_of(problem.mode), problem.count));
  }
  if (found.empty()) return;
  const auto details = std::make_shared<Json>(
      Json{{"findings", Json::array()}, {"metrics", encode_metrics(report.trace, report.analysis.metrics)}});
  for (const Finding& finding : report.analysis.findings) {
    if (fails(finding.mode)) details->at("findings").push_back(encode_finding(report.trace, finding));
  }
  throw Error(Exit::check_failed, fmt::format("found {}", fmt::join(found, ", ")),
              "the log keeps old findings for good; --since leaves them out", details);
}

Reply run_mine(Context& context) {
  const Wishes wishes = wishes_of(context.args(), context.now());
  check_destination(context, wishes);
  const Mined mined = analyse(context, wishes.mining);
  for (const std::string& warning : mined.report.warnings) context.warn(warning);

  const bool to_file = wishes.out != "-";
  const bool enveloped =
      context.args().has("--json") && (to_file || wishes.format == "text" || wishes.format == "json");
  Output out([&](std::string_view text) { context.console().write(Channel::out, text); });
  std::string path;
  if (to_file) {
    path = write_argument_file(context, wishes.out,
                               [&](Output& file) { write_format(mined, wishes.format, {}, file); });
  } else if (!enveloped) {
    write_format(mined, wishes.format, page_options(context.invocation(), Channel::out, context.now()), out);
    out.flush();
  }
  enforce(mined.report, wishes.fail_on);
  if (!enveloped && to_file)
    return {.data = {{"output_path", path}, {"count", mined.report.analysis.findings.size()}}};
  if (!enveloped) return {.exit = 0};

  // Written here, finding by finding, since a tree of them all could be larger than the trace.
  Json summary = mined.summary();
  if (to_file) summary["output_path"] = path;
  write_enveloped([&] { write_json(mined.report, summary, out); }, out);
  out.flush();
  context.take_warnings();
  return {.exit = 0};
}

void render_written(const Json& data, Page& page) {
  page.line({{"Wrote", Style::good},
             {fmt::format(" {} to {}", counted(data.at("count"), "finding"),
                          data.at("output_path").get<std::string>())}});
}

}  // namespace

Command mine_command() {
  return {
      .name = "mine",
      .summary = "Find what went wrong between agents, and what it cost",
      .description =
          "Each finding cites the events that prove it. It reads this clone's log as last synced, or an "
          "export. docs/mining.md explains the modes, the metrics and the formats.",
      .parameters = mine_parameters(),
      .examples = {{"Where last night's time went", "grite mine --since 12h"},
                   {"A timeline to explore in a browser", "grite mine --out report.html"},
                   {"Fail a CI job on an export", "grite mine --log events.jsonl --fail-on race_to_close"}},
      .returns =
          "`findings`, `problems`, `metrics`, `rejected`; with --out, `output_path`. On exit 7, "
          "`error.details` has `metrics`, and the `findings` that failed",
      .handler = run_mine,
      .render = render_written};
}

}  // namespace grite::miner
