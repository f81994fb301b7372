#include "kernels/commands/study_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/commands/render.h"

namespace grite::kernels {
namespace {

std::string text_or_dash(const Json& value) {
  return value.is_null() ? "-" : value.get<std::string>();
}

/// `77.8% (74.1 to 81.1)`
std::string interval_text(const Json& row, const std::string& column, double scale = 100,
                          std::string_view unit = "%") {
  if (row.at(column).is_null()) return "-";
  const auto scaled = [&](const char* end) { return scale * row.at(column + end).get<double>(); };
  return fmt::format("{:5.1f}{} ({:.1f} to {:.1f})", scaled(""), unit, scaled("_low"), scaled("_high"));
}

std::string fraction_text(const Json& row, const char* part, const char* whole) {
  return fmt::format("{}/{}", row.at(part).get<std::size_t>(), row.at(whole).get<std::size_t>());
}

void study_row(Page& page, const std::vector<std::string>& texts, Style style = Style::plain) {
  std::vector<Text> cells;
  cells.reserve(texts.size());
  for (const std::string& text : texts) cells.push_back({{text, style}});
  page.row(std::move(cells), 2);
}

void study_heading(Page& page, const std::string& title, const std::vector<std::string>& columns = {}) {
  page.line();
  if (!title.empty()) page.line({{title, Style::bold}});
  if (!columns.empty()) study_row(page, columns, Style::dim);
}

void render_oracles(const Json& tables, Page& page) {
  study_heading(page, "allclose on one shape, and the full oracle",
                {"kernel", "label", "allclose", "oracle"});
  for (const Json& row : tables.at("kernels")) {
    const auto verdict = [&](const char* judge, const Json& shown) -> Text {
      const bool agrees =
          row.at("label").is_null() || (row.at(judge) == "pass") == (row.at("label") == "correct");
      return {{shown, agrees ? Style::plain : Style::bad}};
    };
    page.row({{{row.at("kernel")}},
              {{text_or_dash(row.at("label"))}},
              verdict("allclose", row.at("allclose")),
              verdict("oracle", row.at(row.at("fault").is_null() ? "oracle" : "fault"))},
             2);
  }
  study_heading(page, "",
                {"judge", "wrong kernels failed", "recall", "correct kernels failed", "false alarms"});
  for (const Json& row : tables.at("summary")) {
    study_row(page, {row.at("judge"), fraction_text(row, "kernels_caught", "wrong_kernels"),
                     interval_text(row, "recall"), fraction_text(row, "kernels_alarmed", "correct_kernels"),
                     interval_text(row, "false_alarm_rate")});
  }
}

/// A row for each kernel, and a column for each row of the summary that `judge` has, or any judge if it is
/// null.
void render_failed_cases(const Json& tables, const char* judge, Page& page) {
  std::vector<std::pair<std::string, std::string>> keys;
  std::vector<std::string> strategies{"", ""};
  std::vector<std::string> judges{"kernel", "label"};
  for (const Json& row : tables.at("summary")) {
    if (judge != nullptr && row.at("judge") != judge) continue;
    keys.emplace_back(row.at("strategy"), row.at("judge"));
    strategies.push_back(row.at("strategy"));
    judges.push_back(row.at(judge != nullptr ? "strategy" : "judge"));
  }
  std::map<std::string, std::vector<std::string>> lines;
  for (const Json& row : tables.at("kernels")) {
    const auto key =
        std::ranges::find(keys, std::pair<std::string, std::string>(row.at("strategy"), row.at("judge")));
    if (key == keys.end()) continue;
    std::vector<std::string>& line = lines[row.at("kernel")];
    if (line.empty()) line = {row.at("kernel"), text_or_dash(row.at("label"))};
    line.resize(2 + keys.size(), "-");
    line[2 + (key - keys.begin())] = fraction_text(row, "failed", "cases");
  }
  if (judge == nullptr) study_row(page, strategies, Style::dim);
  study_row(page, judges, Style::dim);
  for (const auto& [kernel, line] : lines) study_row(page, line);
}

void render_rates(const Json& tables, const std::string& title, Page& page) {
  study_heading(page, title, {"strategy", "judge", "recall", "false alarms", "caught", "first failure"});
  for (const Json& row : tables.at("summary")) {
    study_row(page,
              {row.at("strategy"), row.at("judge"), interval_text(row, "recall"),
               interval_text(row, "false_alarm_rate"), fraction_text(row, "kernels_caught", "wrong_kernels"),
               interval_text(row, "first_failure", 1, "")});
  }
}

void render_left_out(const Json& notes, Page& page) {
  if (notes.empty()) return;
  study_heading(page, "Left out of the rates per case, since a case gave no output to judge");
  for (auto note = notes.begin(); note != notes.end();) {
    const Json& first = *note;
    Json dtypes = Json::array();
    for (; note != notes.end() && note->at("kernel") == first.at("kernel") &&
           note->at("fault") == first.at("fault");
         ++note)
      dtypes.push_back(note->at("dtype"));
    study_row(page, {first.at("kernel"), text_or_dash(first.at("label")), listed(dtypes), first.at("fault")});
  }
}

void render_notes(const Json& notes, const std::string& title, Page& page) {
  if (notes.empty()) return;
  study_heading(page, title);
  for (const Json& note : notes) {
    page.note({"  " + note.at("kernel").get<std::string>(), Style::bold},
              note.at("message").get<std::string>());
    if (const Json replay = note.value("replay", Json()); !replay.is_null())
      page.note({"    replay", Style::dim}, replay.get<std::string>());
  }
}

}  // namespace

void render_study(const Json& data, Page& page) {
  page.line({{fmt::format("Seed {}, on {}. Intervals are 95%.", data.at("seed").dump(),
                          listed(data.at("devices")))}});
  if (data.contains("oracle")) render_oracles(data.at("oracle"), page);
  if (data.contains("tolerance")) {
    study_heading(page, "Cases that each tolerance fails");
    render_failed_cases(data.at("tolerance"), nullptr, page);
    render_rates(data.at("tolerance"), "Tolerances, per case", page);
  }
  if (data.contains("strategies")) {
    study_heading(page, "Cases of each strategy that the derived bound fails");
    render_failed_cases(data.at("strategies"), "derived", page);
    render_rates(data.at("strategies"), "Strategies, per case", page);
  }
  render_left_out(data.at("left_out"), page);
  render_notes(data.at("disputed"), "Labelled correct, but failed: a defect or a false alarm", page);
  render_notes(data.at("skipped"), "Not studied in full", page);
}

}  // namespace grite::kernels
