#include "kernels/commands/static_study_command.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/tables/results_folder.h"
#include "grite/tables/scatter.h"
#include "kernels/commands/options.h"
#include "kernels/commands/report.h"
#include "kernels/commands/request.h"
#include "kernels/gate/static_study.h"
#include "kernels/gpu/gpu_backend.h"
#include "kernels/study/figures.h"

namespace grite::kernels {
namespace {

/// A pair's times differ if the whole interval of their ratio is beyond this.
constexpr double kTellingRatio = 1.02;

std::vector<gate::Pair> gate_pairs_of(const Context& context) {
  const SourceOptions sources = source_options_of(context);
  std::vector<gate::Pair> pairs;
  std::shared_ptr<const KernelFile> older;
  for (const std::string& name : context.args().all("file")) {
    if (std::error_code absent; !older && std::filesystem::is_directory(context.cwd() / name, absent)) {
      std::ranges::move(gate::pairs_of_manifest(name, context.cwd(), sources), std::back_inserter(pairs));
      continue;
    }
    auto kernel = std::make_shared<const KernelFile>(gate::read_device_code(name, context.cwd(), sources));
    if (older)
      pairs.push_back({"given", std::exchange(older, nullptr), std::move(kernel)});
    else
      older = std::move(kernel);
  }
  if (!older) return pairs;
  throw Error(Exit::bad_input, older->name + " has no partner",
              "name files in pairs, as OLD NEW, or a folder with a manifest");
}

std::string delta_key(const gate::Figure& figure) {
  return fmt::format("delta_{}", figure.key);
}

Json encode_pair(const gate::StudiedPair& one) {
  Json row{{"kind", one.pair.kind},
           {"op", one.op ? Json(one.op->name) : Json()},
           {"dtype", name_of(one.dtype)},
           {"old", one.pair.before->name},
           {"new", one.pair.after->name},
           {"change", gate::name_of(one.change)},
           {"gate", one.regressed ? "fail" : "pass"}};
  for (const gate::Figure& figure : gate::kFigures) {
    row[fmt::format("old_{}", figure.key)] = one.before.*figure.member;
    row[delta_key(figure)] = one.after.*figure.member - one.before.*figure.member;
  }
  const auto timed = [&](const Json& value) { return one.slowdown ? value : Json(); };
  const auto ratio = one.slowdown.value_or(Estimate());
  row.update({{"shape", timed(one.shape)},
              {"old_us", timed(one.before_us)},
              {"new_us", timed(one.after_us)},
              {"time_ratio", timed(ratio.median)},
              {"time_ratio_low", timed(ratio.low)},
              {"time_ratio_high", timed(ratio.high)},
              {"untimed", one.slowdown ? Json() : Json(quoted_safely(one.untimed))}});
  return row;
}

/// Of the `rows` of this kind, or of all.
Json summarize_pairs(const Json& rows, const std::string& kind) {
  Json summary{{"kind", kind}};
  for (const char* count : {"pairs", "identical", "constants_only", "structural", "gate_fails", "timed",
                            "slower", "slower_and_gate_fails", "not_slower_and_gate_fails"})
    summary[count] = 0;
  const auto add = [&](const std::string& count, bool holds) {
    summary[count] = summary[count].get<int>() + (holds ? 1 : 0);
  };
  std::vector<double> ratios;
  std::map<std::string_view, std::vector<double>> deltas;
  for (const Json& row : rows) {
    if (kind != "all" && row.at("kind") != kind) continue;
    const bool fails = row.at("gate") == "fail";
    add("pairs", true);
    add(row.at("change") == "constants only" ? "constants_only" : row.at("change").get<std::string>(), true);
    add("gate_fails", fails);
    if (row.at("time_ratio").is_null()) continue;
    const bool slower = row.at("time_ratio_low").get<double>() > kTellingRatio;
    add("timed", true);
    add("slower", slower);
    add(slower ? "slower_and_gate_fails" : "not_slower_and_gate_fails", fails);
    ratios.push_back(row.at("time_ratio"));
    for (const gate::Figure& figure : gate::kFigures) deltas[figure.key].push_back(row.at(delta_key(figure)));
  }
  for (const gate::Figure& figure : gate::kFigures) {
    const std::optional<double> rho = gate::rank_correlation(deltas[figure.key], ratios);
    summary[fmt::format("rho_{}", figure.key)] = rho ? Json(*rho) : Json();
  }
  return summary;
}

Scatter scatter_of(const Json& rows, const std::string& figure, const std::string& title) {
  const std::map<std::string, std::string> series{
      {"bug", "wrong, against correct"}, {"form", "correct, against correct"}, {"given", "new, against old"}};
  Scatter chart{title, figure + ", new less old", "time, new over old"};
  for (const Json& row : rows) {
    if (!row.at("time_ratio").is_null())
      chart.points.push_back(
          {series.at(row.at("kind")), row.at("new"), row.at("delta_" + figure), row.at("time_ratio")});
  }
  return chart;
}

Reply run_static_study(Context& context) {
  const ResultsFolder out(context);
  const Host host = host_of(context);
  const std::string op = verify_options_of(context).op;
  const bool has_card = gpu_present(host);
  const std::string architecture = context.args().get("--arch");
  const gpu::Target target = has_card && architecture.empty() ? gate::target_of_card(host)
                                                              : gate::target_for(host.env, architecture);
  std::vector<gate::StudiedPair> pairs = gate::study_statically(host, target, gate_pairs_of(context), op);
  const std::string device = has_card ? gate::time_pairs(host, pairs, op) : "";

  Json rows = Json::array();
  std::vector<std::string> kinds;
  for (gate::StudiedPair& one : pairs) {
    if (!has_card) one.untimed = "no GPU";
    rows.push_back(encode_pair(one));
    if (std::ranges::count(kinds, one.pair.kind) == 0) kinds.push_back(one.pair.kind);
  }
  if (kinds.size() > 1) kinds.emplace_back("all");
  Json summary = Json::array();
  for (const std::string& kind : kinds) summary.push_back(summarize_pairs(rows, kind));

  out.write("static_pairs.csv", csv_of_rows(rows));
  out.write("static_summary.csv", csv_of_rows(summary));
  if (summary.back().at("timed") > 0) {
    out.write("static.svg", svg_of_scatters({scatter_of(rows, "registers", "Registers and time"),
                                             scatter_of(rows, "instructions", "Instructions and time")}));
  }
  if (!has_card)
    context.warn("there is no GPU, so this is only the static half: no times, correlations or chart");
  return {.data = {{"arch", fmt::format("sm_{}", target.architecture)},
                   {"device", device.empty() ? Json() : Json(device)},
                   {"pairs", rows},
                   {"summary", summary}}};
}

void render_pairs(const Json& data, Page& page) {
  std::vector<Text> head{{{"old", Style::dim}}, {{"new", Style::dim}}, {{"change", Style::dim}}};
  for (const gate::Figure& figure : gate::kFigures) head.push_back({{std::string(figure.label), Style::dim}});
  head.push_back({{"gate", Style::dim}});
  if (!data.at("device").is_null()) head.push_back({{"time", Style::dim}});
  page.row(std::move(head));
  for (const Json& row : data.at("pairs")) {
    const std::string newer = row.at("new");
    const std::string older = row.at("old");
    std::vector<Text> cells{
        {{older == newer + ", mended" ? "its mend" : older}}, {{newer}}, {{row.at("change")}}};
    for (const gate::Figure& figure : gate::kFigures) {
      const std::int64_t delta = row.at(delta_key(figure));
      cells.push_back({{delta == 0 ? "0" : fmt::format("{:+}", delta)}});
    }
    cells.push_back({{row.at("gate"), row.at("gate") == "fail" ? Style::bad : Style::plain}});
    if (!row.at("time_ratio").is_null()) {
      cells.push_back({{fmt::format("{:.3f} x", row.at("time_ratio").get<double>())}});
    } else if (!data.at("device").is_null()) {
      const std::string why = row.at("untimed");
      cells.push_back({{why.substr(0, why.find('\n')), Style::dim}});
    }
    page.row(std::move(cells));
  }
}

void render_static_study(const Json& data, Page& page) {
  render_pairs(data, page);
  page.line();
  page.line({{fmt::format(
      "Compiled for {}; {}.", data.at("arch").get<std::string>(),
      data.at("device").is_null() ? "not timed" : "timed on " + data.at("device").get<std::string>())}});
  for (const Json& summary : data.at("summary")) {
    const auto count = [&](const char* key) { return summary.at(key).get<std::int64_t>(); };
    const auto rho = [&](const char* key) {
      return summary.at(key).is_null() ? "none" : fmt::format("{:.2f}", summary.at(key).get<double>());
    };
    std::string text = fmt::format("{}: {} identical, {} constants only, {} structural; the gate fails {}",
                                   counted(count("pairs"), "pair"), count("identical"),
                                   count("constants_only"), count("structural"), count("gate_fails"));
    if (count("timed") > 0) {
      text += fmt::format(
          "\nit fails {} of the {} that are slower, and {} of the other {} timed"
          "\nrank correlation with time: registers {}, instructions {}",
          count("slower_and_gate_fails"), count("slower"), count("not_slower_and_gate_fails"),
          count("timed") - count("slower"), rho("rho_registers"), rho("rho_instructions"));
    }
    page.note({summary.at("kind"), Style::bold}, text);
  }
}

}  // namespace

Command static_study_command() {
  return {
      .name = "kernel study static",
      .summary = "Set the gate's deltas beside the times of pairs of kernels",
      .description =
          "From a folder's manifest.json, it pairs each wrong kernel with its mend, and the correct kernels "
          "of an op with each other. Without a GPU it gives the deltas alone. docs/kernel-gate.md has the "
          "method.",
      .parameters = {{"file", Type::file, "FILE",
                      "OLD and NEW files in turn, or a folder with a manifest.json", Occurs::at_least_once},
                     {"--out", Type::file, "DIR",
                      "Write the tables as CSV, and the chart as SVG, into this folder"},
                     {"--arch", Type::word, "ARCH",
                      "The architecture of the deltas (default: the card's, else sm_90)"},
                     {"--op", Type::word, "NAME|FILE", "The op, in place of the files' `op:` lines"},
                     kIncludeOption,
                     kDefineOption},
      .examples = {{"One pair", "grite kernel study static old.cu new.cu"},
                   {"A corpus, with a chart", "grite kernel study static kernels/corpus --out results"}},
      .returns = "`arch`, `device` (null without a GPU), and the tables `pairs` and `summary`",
      .handler = run_static_study,
      .render = render_static_study};
}

}  // namespace grite::kernels
