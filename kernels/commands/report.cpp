#include "kernels/commands/report.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "grite/base/text.h"
#include "grite/commands/display.h"
#include "grite/commands/render.h"

namespace grite::kernels {
namespace {

constexpr std::size_t kMostQuotedLines = 40;
constexpr std::size_t kMostQuotedColumns = 400;

/// JSON has no NaN and no infinity, so those are strings.
Json encode_number(double value) {
  if (std::isnan(value)) return "nan";
  return std::isinf(value) ? Json(fmt::to_string(value)) : Json(value);
}

void encode_failure(const Failure& failure, const std::string& replay, Json& json) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  json["fault"] = name_of(failure.fault);
  json["message"] = quoted_safely(failure.message);
  json["line"] = failure.line > 0 ? Json(failure.line) : Json();
  json["seen_by"] = failure.backend;
  json["case"] = or_null(failure.test);
  if (failure.test.empty()) return;
  json["first_case"] = failure.first_test;
  json["dtype"] = failure.dtype;
  json["shape"] = Json::object();
  for (const auto& [dim, size] : failure.shape) json["shape"][dim] = size;
  json["values"] = failure.values;
  if (const auto& element = failure.element) {
    json["element"] = {{"tensor", element->tensor},
                       {"index", element->index},
                       {"expected", encode_number(element->expected)},
                       {"got", encode_number(element->got)},
                       {"bound", encode_number(element->bound)},
                       {"wrong", element->wrong},
                       {"total", element->total}};
  }
  json["pattern"] = or_null(failure.pattern);
  json["replay"] = replay;
}

std::string place_of(const Json& backend) {
  if (backend == "python") return "in Python";
  return backend == "gpu" ? "on the GPU" : "on the CPU";
}

void render_fact(Page& page, const std::string& label, const std::string& text) {
  page.note({"  " + label, Style::dim}, text);
}

void render_failure(const Json& result, Page& page) {
  std::string place = result.at("file");
  if (!result.at("line").is_null()) {
    if (result.contains("source")) place += " at " + result.at("source").get<std::string>();
    place += fmt::format(":{}", result.at("line").get<int>());
  }
  page.line(
      {{"FAIL ", Style::bad},
       {place, Style::bold},
       {fmt::format(": {}, {}", result.at("fault").get<std::string>(), place_of(result.at("seen_by")))}});
  page.paragraph(result.at("message").get<std::string>(), 2);
  if (result.at("case").is_null()) return;
  std::string shape;
  for (const auto& [dim, size] : result.at("shape").items())
    shape += fmt::format("{}={}, ", dim, size.get<int>());
  render_fact(page, "case",
              fmt::format("{}{}, {} values", shape, result.at("dtype").get<std::string>(),
                          result.at("values").get<std::string>()));
  if (result.contains("element")) {
    const Json& element = result.at("element");
    render_fact(page, "wrong",
                fmt::format("{} of {}", element.at("wrong").get<std::size_t>(),
                            counted(element.at("total"), "element")));
  }
  if (!result.at("pattern").is_null()) render_fact(page, "pattern", result.at("pattern"));
  render_fact(page, "replay", result.at("replay"));
}

void render_pass(const Json& result, Page& page, bool in_full) {
  std::string where = place_of(result.at("backend"));
  if (in_full) where += fmt::format(" ({})", result.at("device").get<std::string>());
  if (result.at("cpu_cases") > 0)
    where += fmt::format(", and {} on the CPU", result.at("cpu_cases").get<int>());
  if (!result.at("requires").empty()) where += ", only where " + listed(result.at("requires"));
  page.line({{"PASS ", Style::good},
             {result.at("file"), Style::bold},
             {fmt::format(": {} in {}; {} {}", result.at("op").get<std::string>(),
                          listed(result.at("dtypes")), counted(result.at("cases"), "case"), where)}});
  if (!in_full) return;
  if (result.at("uncounted_cases") > 0) {
    render_fact(page, "not counted",
                counted(result.at("uncounted_cases"), "case") + " that zeros would pass");
  }
  if (result.at("unjudged_elements") > 0) {
    render_fact(page, "not judged",
                counted(result.at("unjudged_elements"), "element") + " where sound kernels differ");
  }
  std::string unchecked;
  for (const Json& phrase : result.at("unchecked"))
    unchecked += (unchecked.empty() ? "" : "\n") + phrase.get<std::string>();
  if (!unchecked.empty()) render_fact(page, "unchecked", unchecked);
  if (result.contains("seed")) render_fact(page, "seed", result.at("seed").dump());
}

void render_result(const Json& result, Page& page, bool in_full) {
  if (result.at("verdict") == "pass") {
    render_pass(result, page, in_full);
  } else if (result.at("verdict") == "fail") {
    render_failure(result, page);
  } else {
    page.line({{"ERROR ", Style::warning}, {result.at("file"), Style::bold}});
    page.paragraph(result.at("message").get<std::string>(), 2);
    render_fact(page, "hint", result.at("hint"));
  }
}

}  // namespace

std::string quoted_safely(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  std::string safe;
  for (const std::string_view line : std::span(lines).first(std::min(lines.size(), kMostQuotedLines))) {
    if (!safe.empty()) safe += '\n';
    safe += fit(printable(line), kMostQuotedColumns);
  }
  if (lines.size() > kMostQuotedLines)
    safe += fmt::format("\n({} more lines)", lines.size() - kMostQuotedLines);
  return safe;
}

Json encode_verdict(const std::string& file, const Verdict& verdict, const std::string& replay) {
  Json json{{"verdict", verdict.failure ? "fail" : "pass"}, {"file", file}};
  if (verdict.failure) encode_failure(*verdict.failure, replay, json);
  json["op"] = verdict.op;
  json["dtypes"] = Json::array();
  for (const Element dtype : verdict.dtypes) json["dtypes"].push_back(name_of(dtype));
  json["backend"] = verdict.backend;
  json["device"] = verdict.device;
  json["cases"] = verdict.cases;
  json["uncounted_cases"] = verdict.uncounted_cases;
  json["cpu_cases"] = verdict.cpu_cases;
  json["unjudged_elements"] = verdict.unjudged_elements;
  json["requires"] = verdict.requirements;
  json["unchecked"] = Json::array();
  for (const std::string& phrase : verdict.unchecked) json["unchecked"].push_back(quoted_safely(phrase));
  return json;
}

Json encode_refusal(const std::string& file, const Error& error) {
  return {{"verdict", "error"},
          {"file", file},
          {"message", quoted_safely(error.what())},
          {"hint", error.hint()},
          {"exit", static_cast<int>(error.exit())}};
}

void render_verdicts(const Json& data, Page& page) {
  if (data.contains("results")) {
    for (const Json& result : data.at("results")) render_result(result, page, false);
  } else if (data.contains("verdict")) {
    render_result(data, page, true);
  }
}

}  // namespace grite::kernels
