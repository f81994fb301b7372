#include "miner/report/html.h"

#include <fmt/format.h>
#include <sodium.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "grite/commands/display.h"
#include "grite/commands/envelope.h"
#include "miner/report/formats.h"

namespace grite::miner {
namespace {

constexpr std::string_view kPageScript =
#include "report_js.inc"
    ;
constexpr std::string_view kPageStyle =
#include "report_css.inc"
    ;
constexpr std::string_view kPageBody =
#include "report_html.inc"
    ;

constexpr std::string_view kPageHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>grite mine</title>
<style>{}</style>
{}<script type="application/json" id="tables">)";

std::string sha256_in_base64(std::string_view text) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(text.data()), text.size());
  std::array<char, sodium_base64_ENCODED_LEN(crypto_hash_sha256_BYTES, sodium_base64_VARIANT_ORIGINAL)>
      digits{};
  return sodium_bin2base64(digits.data(), digits.size(), hash.data(), hash.size(),
                           sodium_base64_VARIANT_ORIGINAL);
}

template <class Row, class Projection>
Json column(const std::vector<Row>& rows, Projection cell) {
  Json cells = Json::array();
  for (const Row& row : rows) cells.push_back(std::invoke(cell, row));
  return cells;
}

/// Most events say the same as many others, so each saying is stored once.
void add_events(const Trace& trace, Json& tables) {
  std::map<std::pair<Kind, std::string>, std::size_t> known;
  Json sayings = Json::array();
  Json saying = Json::array();
  for (StepIndex i = 0; i < trace.steps.size(); ++i) {
    const auto [entry, is_new] = known.try_emplace({trace.steps[i].kind, detail_of(trace, i)}, known.size());
    if (is_new)
      sayings.push_back({{"kind", name_of(entry->first.first)}, {"text", printable(entry->first.second)}});
    saying.push_back(entry->second);
  }
  tables["sayings"] = std::move(sayings);
  tables["events"] = {
      {"id", column(trace.steps, [](const Step& step) { return step.id.brief(); })},
      {"at", column(trace.steps, [&](const Step& step) { return (step.ts - trace.start).count(); })},
      {"actor", column(trace.steps, &Step::actor)},
      {"subject", column(trace.steps, &Step::subject)},
      {"saying", std::move(saying)}};
}

Json claim_columns(const Trace& trace) {
  return {
      {"actor", column(trace.holds, &Hold::actor)},
      {"subject", column(trace.holds, &Hold::subject)},
      {"start", column(trace.holds, [&](const Hold& hold) { return (hold.start - trace.start).count(); })},
      {"end", column(trace.holds, [&](const Hold& hold) { return (hold.end - trace.start).count(); })},
      {"ending", column(trace.holds, [](const Hold& hold) { return name_of(hold.ending); })}};
}

Json finding_columns(const std::vector<Finding>& findings) {
  return {{"mode", column(findings, [](const Finding& finding) { return static_cast<int>(finding.mode); })},
          {"subject", column(findings, &Finding::subject)},
          {"actors", column(findings, &Finding::actors)},
          {"evidence", column(findings, &Finding::evidence)},
          {"summary", column(findings, [](const Finding& finding) { return printable(finding.summary); })},
          {"wasted", column(findings, [](const Finding& finding) { return finding.wasted.count(); })},
          {"visible", column(findings, &Finding::visible_in_pull_requests)}};
}

/// A backlog may be far older than the work on it, so the timeline opens at the first claim.
Timestamp focus_of(const Report& report) {
  const Trace& trace = report.trace;
  const Timestamp first =
      trace.holds.empty() ? trace.start : std::ranges::min(trace.holds, {}, &Hold::start).start;
  return std::min(report.since.value_or(first), trace.end);
}

Json page_tables(const Report& report) {
  Json tables = timeline_tables(report.trace, report.analysis.findings);
  tables.update({{"source", printable(report.source)},
                 {"focus", (focus_of(report) - report.trace.start).count()},
                 {"warnings", column(report.warnings, printable)},
                 {"headlines", column(headlines_of(report.analysis),
                                      [](const Headline& each) {
                                        return Json{{"label", each.label}, {"value", each.value}};
                                      })},
                 {"modes", Json::array()}});
  for (const ModeInfo& mode : all_modes())
    tables["modes"].push_back({{"name", mode.name}, {"advice", mode.advice}});
  return tables;
}

/// Without a `<`, no text can end the element that it is in.
void write_within_script(std::string_view json, Output& output) {
  for (auto at = json.find('<'); at != std::string_view::npos; at = json.find('<')) {
    output.write(json.substr(0, at));
    output.write("\\u003c");
    json.remove_prefix(at + 1);
  }
  output.write(json);
}

}  // namespace

Json timeline_tables(const Trace& trace, const std::vector<Finding>& findings) {
  Json tables = {
      {"start", unix_ms(trace.start)},
      {"actors", {{"name", column(trace.actors, [](const Actor& actor) { return printable(actor.name); })}}},
      {"subjects",
       {{"id", column(trace.subjects, [](const TracedSubject& subject) { return printable(subject.key); })},
        {"title",
         column(trace.subjects, [](const TracedSubject& subject) { return printable(subject.title); })}}},
      {"claims", claim_columns(trace)},
      {"findings", finding_columns(findings)}};
  add_events(trace, tables);
  return tables;
}

std::string content_policy(std::string_view script, std::string_view style) {
  return fmt::format(
      "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; base-uri 'none'; "
      "form-action 'none'; require-trusted-types-for 'script'",
      sha256_in_base64(script), sha256_in_base64(style));
}

void write_html(const Report& report, Output& output) {
  output.write(fmt::format(kPageHead, content_policy(kPageScript, kPageStyle), kPageStyle, kPageBody));
  write_within_script(to_text(page_tables(report)), output);
  output.write(fmt::format("</script>\n<script type=\"module\">{}</script>\n</html>\n", kPageScript));
}

}  // namespace grite::miner
