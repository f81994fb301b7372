#include "kernels/commands/study_commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "grite/base/text.h"
#include "grite/client/programs.h"
#include "grite/commands/progress_bar.h"
#include "grite/commands/reply.h"
#include "kernels/commands/options.h"
#include "kernels/commands/report.h"
#include "kernels/commands/request.h"
#include "kernels/commands/study_report.h"
#include "kernels/study/figures.h"
#include "kernels/study/study.h"

namespace grite::kernels {
namespace {

constexpr const char* kLabelHint = "label kernels with --correct and --wrong, or in a manifest.json";

std::vector<std::string> own_corpus() {
  const auto corpus =
      std::filesystem::path(installed_grite()).parent_path().parent_path() / "share/grite/corpus";
  if (std::error_code absent; std::filesystem::is_directory(corpus, absent)) return published_twins(corpus);
  throw Error(Exit::bad_input,
              fmt::format("no kernels were named, and there are none in {}", corpus.string()),
              "name kernel files, or folders of them");
}

std::vector<Subject> subjects_of(const Context& context) {
  std::vector<std::string> names = context.args().all("file");
  std::vector<LabelledPath> labelled;
  for (const Label label : {Label::correct, Label::wrong}) {
    for (const std::string& path : context.args().all(fmt::format("--{}", name_of(label)))) {
      labelled.push_back({path, label});
      names.push_back(path);
    }
  }
  for (const std::string& name : names) {
    if (std::error_code absent; std::filesystem::exists(context.cwd() / name, absent)) continue;
    throw Error(Exit::bad_input, fmt::format("there is no file or folder {}", name),
                "name kernel files, or folders of them; `grite help kernel` lists the studies");
  }
  return describe_subjects(names.empty() ? own_corpus() : kernel_names_of(context, names), labelled,
                           context.cwd());
}

/// Those of --strategy, else `usual`.
std::vector<std::string> strategies_of(const Context& context, std::vector<std::string_view> usual) {
  const std::vector<std::string> chosen = context.args().all("--strategy");
  if (chosen.empty()) return {usual.begin(), usual.end()};
  std::vector<std::string> strategies;
  for (const std::string_view name : split(kStrategyChoice, '|')) {
    if (std::ranges::count(chosen, name) > 0) strategies.emplace_back(name);
  }
  return strategies;
}

std::vector<KernelRuns> run_subjects(Context& context, const StudyResults& results) {
  ProgressBar bar(context);
  const SourceOptions sources = source_options_of(context);
  const auto read = [&](const std::string& file) {
    return with_chosen_dtypes(context, read_kernel_file(file, context.cwd(), sources));
  };
  RunSettings settings{read, verify_options_of(context),
                       [&](std::size_t done) { bar.show("kernels", done, results.subjects.size()); }};
  if (const auto limit = context.args().duration("--timeout"))
    settings.options.deadline = std::chrono::steady_clock::now() + *limit;
  Oracle oracle(host_of(context));
  std::vector<KernelRuns> all = run_assignments(oracle, assign(results.design, results.subjects), settings);
  bar.erase();
  const auto is_void = [](const KernelRuns& runs) { return runs.obstacle && runs.cases.empty(); };
  if (std::ranges::all_of(all, is_void)) {
    const Error& first = *all.front().obstacle;
    throw Error(first.exit(), "no kernel could be studied: " + quoted_safely(first.what()), first.hint());
  }
  return all;
}

Json failure_note(const Context& context, const Subject& subject, const Failure& failure) {
  return {{"kernel", subject.name},
          {"label", subject.label == Label::none ? Json() : Json(name_of(subject.label))},
          {"fault", name_of(failure.fault)},
          {"message", quoted_safely(failure.message)},
          {"replay", failure.test.empty() ? Json() : Json(replay_command(context, subject.file, failure))}};
}

/// What the full oracle, or else a fault or the derived bound, holds against a kernel.
std::optional<Failure> evidence_against(const KernelRuns& runs, std::uint64_t seed) {
  if (runs.verdict && runs.verdict->failure) return runs.verdict->failure;
  if (!runs.left_out.empty()) return runs.left_out.begin()->second;
  for (const auto& [draw, cases] : runs.cases) {
    for (const MeasuredCase& one : cases) {
      if (draw.seed != seed || one.measured.is_within_bounds) continue;
      return Failure{.message = "an output is outside its derived bound, under the strategy " + draw.strategy,
                     .backend = runs.backend,
                     .test = one.test};
    }
  }
  return std::nullopt;
}

/// What the tables do not show: who is missing from them, and whose label is in doubt.
Json notes_on(const Context& context, const StudyResults& results) {
  Json data{{"seed", results.design.seed}};
  for (const char* list : {"devices", "disputed", "left_out", "skipped"}) data[list] = Json::array();
  std::set<std::string> devices;
  for (std::size_t i = 0; i < results.subjects.size(); ++i) {
    const Subject& subject = results.subjects[i];
    const KernelRuns& runs = results.runs[i];
    if (!runs.device.empty()) devices.insert(runs.device);
    if (const auto failure = evidence_against(runs, results.design.seed);
        failure && subject.label == Label::correct)
      data["disputed"].push_back(failure_note(context, subject, *failure));
    for (const auto& [dtype, failure] : runs.left_out) {
      data["left_out"].push_back(failure_note(context, subject, failure));
      data["left_out"].back()["dtype"] = name_of(dtype);
    }
    if (runs.obstacle)
      data["skipped"].push_back(
          {{"kernel", subject.name}, {"message", quoted_safely(runs.obstacle->what())}});
  }
  data["devices"] = devices;
  return data;
}

enum StudyPart : std::uint8_t { kOraclePart = 1, kTolerancePart = 2, kStrategiesPart = 4, kEveryPart = 7 };

StudyDesign design_of(const Context& context, StudyPart parts, std::span<const Subject> subjects) {
  StudyDesign design{.compares_oracles = (parts & kOraclePart) != 0, .seed = verify_options_of(context).seed};
  const bool can_calibrate = std::ranges::count(subjects, Label::correct, &Subject::label) > 0;
  if (parts == kTolerancePart && !can_calibrate)
    throw Error(Exit::bad_input, "no kernel is labelled correct, so nothing can be calibrated", kLabelHint);
  if ((parts & kTolerancePart) != 0 && can_calibrate)
    design.tolerance_strategies = strategies_of(context, {kOwnStrategy, kPlainStrategy});
  if ((parts & kStrategiesPart) != 0)
    design.compared_strategies = strategies_of(context, split(kStrategyChoice, '|'));
  return design;
}

template <StudyPart Parts>
Reply run_study(Context& context) {
  StudyResults results{.subjects = subjects_of(context)};
  results.design = design_of(context, Parts, results.subjects);
  const ResultsFolder folder(context);
  results.runs = run_subjects(context, results);

  Json data = notes_on(context, results);
  const auto add = [&](const std::string& study, Json tables) {
    save_study(folder, study, tables);
    data[study] = std::move(tables);
  };
  if (results.design.compares_oracles) add("oracle", oracle_tables(results));
  if (!results.design.tolerance_strategies.empty()) add("tolerance", tolerance_tables(results));
  if (!results.design.compared_strategies.empty()) add("strategies", strategy_tables(results));
  return {.data = std::move(data)};
}

std::vector<Parameter> study_parameters(std::string_view strategy_help = {}) {
  std::vector<Parameter> parameters{
      {"file", Type::file, "FILE", "Kernel files or folders (default: 26 kernels that come with grite)",
       Occurs::any},
      {"--correct", Type::file, "PATH", "A kernel, or a folder of them, to count as correct", Occurs::any},
      {"--wrong", Type::file, "PATH", "A kernel, or a folder of them, to count as wrong", Occurs::any},
      {"--seed", Type::count, "N", "Picks the shapes and values (default: 1)"},
      {"--cases", Type::count, "N", "How many cases for each kernel and strategy"},
      {"--timeout", Type::lease, "D", "Report after this long, without the kernels that are not done"},
      {"--out", Type::file, "DIR", "Write the tables as CSV, and the charts as SVG, into this folder"}};
  if (!strategy_help.empty())
    parameters.push_back({"--strategy", Type::choice, kStrategyChoice, strategy_help, Occurs::any});
  return with_kernel_options(std::move(parameters));
}

}  // namespace

std::vector<Command> study_commands() {
  return {
      {.name = "kernel study",
       .summary = "Measure the oracle against the published ways to test kernels",
       .description =
           "Runs `kernel study oracle`, `kernel study tolerance` and `kernel study strategies` in one "
           "pass. Labels come from the flags, a manifest.json or a gpuemu meta.json, and no judge "
           "sees them. docs/kernel-studies.md has the methods.",
       .parameters = study_parameters("Only these strategies"),
       .examples = {{"On the kernels that come with grite", "grite kernel study"},
                    {"On your own, with charts",
                     "grite kernel study --correct good --wrong bad --out results"}},
       .returns = "`oracle`, `tolerance` and `strategies`, as below; `seed`, `devices`; the kernels that are "
                  "`disputed`, `left_out` and `skipped`",
       .handler = run_study<kEveryPart>,
       .render = render_study},
      {.name = "kernel study oracle",
       .summary = "Set allclose on one shape beside the full oracle, kernel by kernel",
       .parameters = study_parameters(),
       .examples = {{"What a benchmark's check would miss", "grite kernel study oracle kernels"}},
       .returns = "`oracle`, with the tables `summary` and `kernels`; the rest as `kernel study`",
       .handler = run_study<kOraclePart>,
       .render = render_study},
      {.name = "kernel study tolerance",
       .summary = "Compare hand-set tolerances, calibrated ones and derived bounds",
       .description = "Each case runs once and is judged three ways. A calibrated tolerance is 1.5 times the "
                      "95th percentile of the correct kernels' error, fitted on another seed.",
       .parameters = study_parameters("Whose cases to judge (default: grite and uniform)"),
       .examples = {{"One correct kernel and two mutants of it",
                     "grite kernel study tolerance --correct gelu.cu --wrong a.cu --wrong b.cu"}},
       .returns =
           "`tolerance`, with the tables `summary`, `kernels` and `tolerances`; the rest as `kernel study`",
       .handler = run_study<kTolerancePart>,
       .render = render_study},
      {.name = "kernel study strategies",
       .summary = "Compare grite's cases with the seven published strategies",
       .description = "Gives recall, false alarms and the cases to the first failure, under the hand-set "
                      "tolerance and under the derived bound.",
       .parameters = study_parameters("Only these strategies"),
       .examples = {{"As many cases as the paper has", "grite kernel study strategies kernels --cases 8"}},
       .returns = "`strategies`, with the tables `summary` and `kernels`; the rest as `kernel study`",
       .handler = run_study<kStrategiesPart>,
       .render = render_study},
  };
}

}  // namespace grite::kernels
