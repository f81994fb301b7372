#include "kernels/study/study.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/tables/estimate.h"
#include "kernels/study/tolerances.h"

namespace grite::kernels {
namespace {

/// Calibration sees none of the cases that it is tested on.
Draw fitting_draw(const std::string& strategy, std::uint64_t seed) {
  return {strategy, seed ^ 0x5bd1'e995'9e37'79b9};
}

std::span<const MeasuredCase> cases_of(const KernelRuns& runs, const Draw& draw) {
  const auto found = runs.cases.find(draw);
  return found == runs.cases.end() ? std::span<const MeasuredCase>() : found->second;
}

double hand_set_for(const Subject& subject, const std::string& op, Element dtype) {
  const auto own = subject.tolerances.find(dtype);
  return own != subject.tolerances.end() ? own->second : hand_set_tolerance(op, dtype);
}

void put_estimate(Json& row, const std::string& name, const std::optional<Estimate>& value) {
  row[name] = value ? Json(value->mean) : Json();
  row[name + "_low"] = value ? Json(value->low) : Json();
  row[name + "_high"] = value ? Json(value->high) : Json();
}

/// How many of some cases or kernels a judge failed.
struct Tally {
  std::size_t total = 0;
  std::size_t failed = 0;

  void add(bool fails) {
    ++total;
    failed += fails ? 1 : 0;
  }
  void put(Json& row, const char* total_name, const char* failed_name,
           const char* share_name = nullptr) const {
    row[total_name] = total;
    row[failed_name] = failed;
    if (share_name == nullptr) return;
    put_estimate(row, share_name, total > 0 ? std::optional(proportion(failed, total)) : std::nullopt);
  }
};

Json kernel_row(const Subject& subject, const KernelRuns& runs) {
  return {{"kernel", subject.name},
          {"op", runs.op},
          {"label", subject.label == Label::none ? Json() : Json(name_of(subject.label))}};
}

enum class CaseJudge : std::uint8_t { hand_set, calibrated, derived };

std::string_view name_of(CaseJudge judge) {
  if (judge == CaseJudge::derived) return "derived";
  return judge == CaseJudge::hand_set ? "hand-set" : "calibrated";
}

/// All that a judge is told beside a case's outputs.
struct Limits {
  double hand_set = 0;
  double calibrated = 0;
};

bool rejects(CaseJudge judge, const Measurement& measured, const Limits& limits) {
  if (judge == CaseJudge::derived) return !measured.is_within_bounds;
  return measured.error > (judge == CaseJudge::hand_set ? limits.hand_set : limits.calibrated);
}

/// Nothing for a dtype whose cases do not count.
using LimitsOf = std::function<std::optional<Limits>(const Subject&, const std::string& op, Element dtype)>;

/// One judge's record on one kernel's cases.
struct KernelScore {
  Tally cases;
  std::size_t elements = 0;
  std::size_t unjudged = 0;
  /// From 1.
  std::size_t first_failure = 0;
  std::string first_case;
};

KernelScore score_kernel(const Subject& subject, const KernelRuns& runs, const Draw& draw, CaseJudge judge,
                         const LimitsOf& limits_of) {
  KernelScore score;
  for (const auto& [test, dtype, measured] : cases_of(runs, draw)) {
    const std::optional<Limits> limits = limits_of(subject, runs.op, dtype);
    if (!limits) continue;
    score.cases.add(rejects(judge, measured, *limits));
    score.elements += measured.elements;
    if (judge == CaseJudge::derived) score.unjudged += measured.unjudged;
    if (score.cases.failed == 0 || score.first_failure > 0) continue;
    score.first_failure = score.cases.total;
    score.first_case = test;
  }
  return score;
}

/// One judge's record on all kernels of one label.
struct LabelScore {
  Tally cases;
  Tally kernels;
  std::vector<double> first_failures;

  void add(const KernelScore& score) {
    cases.total += score.cases.total;
    cases.failed += score.cases.failed;
    kernels.add(score.first_failure > 0);
    if (score.first_failure > 0) first_failures.push_back(static_cast<double>(score.first_failure));
  }
};

/// Adds a row to `summary`, and one for each kernel to `kernels`.
void add_scores(Json& tables, const StudyResults& results, const std::string& strategy, CaseJudge judge,
                const LimitsOf& limits_of) {
  const Json key{{"strategy", strategy}, {"judge", name_of(judge)}};
  std::map<Label, LabelScore> by_label;
  std::size_t elements = 0;
  std::size_t unjudged = 0;
  for (std::size_t i = 0; i < results.subjects.size(); ++i) {
    const Subject& subject = results.subjects[i];
    const KernelScore score =
        score_kernel(subject, results.runs[i], {strategy, results.design.seed}, judge, limits_of);
    if (score.cases.total == 0) continue;
    by_label[subject.label].add(score);
    elements += score.elements;
    unjudged += score.unjudged;

    Json row = kernel_row(subject, results.runs[i]);
    row.update(key);
    score.cases.put(row, "cases", "failed");
    row["first_failure"] = score.first_failure > 0 ? Json(score.first_failure) : Json();
    row["case"] = score.first_failure > 0 ? Json(score.first_case) : Json();
    tables["kernels"].push_back(std::move(row));
  }

  const LabelScore& wrong = by_label[Label::wrong];
  const LabelScore& correct = by_label[Label::correct];
  Json row = key;
  wrong.cases.put(row, "wrong_cases", "caught", "recall");
  correct.cases.put(row, "correct_cases", "false_alarms", "false_alarm_rate");
  wrong.kernels.put(row, "wrong_kernels", "kernels_caught");
  correct.kernels.put(row, "correct_kernels", "kernels_alarmed");
  std::optional<Estimate> first;
  if (!wrong.first_failures.empty()) first = estimate(wrong.first_failures);
  if (first) first->low = std::max(first->low, 1.0);
  put_estimate(row, "first_failure", first);
  row["unjudged_share"] = elements > 0 ? Json(proportion(unjudged, elements).mean) : Json();
  tables["summary"].push_back(std::move(row));
}

/// By op and dtype: the errors of correct kernels, in the cases that their hand-set tolerance passes.
using ErrorSamples = std::map<std::pair<std::string, Element>, std::vector<double>>;

ErrorSamples errors_to_fit(const StudyResults& results, const std::string& strategy) {
  ErrorSamples samples;
  for (std::size_t i = 0; i < results.subjects.size(); ++i) {
    const Subject& subject = results.subjects[i];
    const KernelRuns& runs = results.runs[i];
    if (subject.label != Label::correct) continue;
    for (const MeasuredCase& one : cases_of(runs, fitting_draw(strategy, results.design.seed))) {
      if (one.measured.error <= hand_set_for(subject, runs.op, one.dtype))
        samples[{runs.op, one.dtype}].push_back(one.measured.error);
    }
  }
  return samples;
}

Json no_tables() {
  return {{"summary", Json::array()}, {"kernels", Json::array()}};
}

}  // namespace

std::vector<Assignment> assign(const StudyDesign& design, std::span<const Subject> subjects) {
  std::vector<Assignment> assignments;
  for (const Subject& subject : subjects) {
    std::vector<Draw> draws;
    const auto need = [&](const Draw& draw) {
      if (std::ranges::count(draws, draw) == 0) draws.push_back(draw);
    };
    for (const std::string& strategy : design.compared_strategies) need({strategy, design.seed});
    for (const std::string& strategy : design.tolerance_strategies) {
      need({strategy, design.seed});
      if (subject.label == Label::correct) need(fitting_draw(strategy, design.seed));
    }
    assignments.push_back({subject.file, subject.sizes, std::move(draws), design.compares_oracles});
  }
  return assignments;
}

Json oracle_tables(const StudyResults& results) {
  Json tables = no_tables();
  std::map<std::pair<std::string_view, Label>, Tally> tallies;
  for (std::size_t i = 0; i < results.subjects.size(); ++i) {
    const Subject& subject = results.subjects[i];
    const KernelRuns& runs = results.runs[i];
    if (!runs.verdict) continue;
    const std::optional<Failure>& failure = runs.verdict->failure;
    const bool is_close = runs.passes_allclose.value_or(false);
    tallies[{"allclose", subject.label}].add(!is_close);
    tallies[{"oracle", subject.label}].add(failure.has_value());
    Json row = kernel_row(subject, runs);
    row["allclose"] = is_close ? "pass" : "fail";
    row["oracle"] = failure ? "fail" : "pass";
    row["cases"] = runs.verdict->cases;
    row["fault"] = failure ? Json(name_of(failure->fault)) : Json();
    row["case"] = failure && !failure->test.empty() ? Json(failure->test) : Json();
    tables["kernels"].push_back(std::move(row));
  }
  for (const std::string_view judge : {"allclose", "oracle"}) {
    Json row{{"judge", judge}};
    tallies[{judge, Label::wrong}].put(row, "wrong_kernels", "kernels_caught", "recall");
    tallies[{judge, Label::correct}].put(row, "correct_kernels", "kernels_alarmed", "false_alarm_rate");
    tables["summary"].push_back(std::move(row));
  }
  return tables;
}

Json tolerance_tables(const StudyResults& results) {
  Json tables = no_tables();
  tables["tolerances"] = Json::array();
  for (const std::string& strategy : results.design.tolerance_strategies) {
    std::map<std::pair<std::string, Element>, double> fitted;
    for (const auto& [key, errors] : errors_to_fit(results, strategy)) {
      fitted[key] = calibrated_tolerance(errors);
      tables["tolerances"].push_back({{"strategy", strategy},
                                      {"op", key.first},
                                      {"dtype", name_of(key.second)},
                                      {"fitted_cases", errors.size()},
                                      {"calibrated", fitted[key]}});
    }
    const auto limits_of = [&](const Subject& subject, const std::string& op,
                               Element dtype) -> std::optional<Limits> {
      const auto found = fitted.find({op, dtype});
      if (found == fitted.end()) return std::nullopt;
      return Limits{hand_set_for(subject, op, dtype), found->second};
    };
    for (const CaseJudge judge : {CaseJudge::hand_set, CaseJudge::calibrated, CaseJudge::derived})
      add_scores(tables, results, strategy, judge, limits_of);
  }
  return tables;
}

Json strategy_tables(const StudyResults& results) {
  Json tables = no_tables();
  const auto limits_of = [](const Subject& subject, const std::string& op, Element dtype) {
    return Limits{hand_set_for(subject, op, dtype)};
  };
  for (const std::string& strategy : results.design.compared_strategies) {
    for (const CaseJudge judge : {CaseJudge::hand_set, CaseJudge::derived})
      add_scores(tables, results, strategy, judge, limits_of);
  }
  return tables;
}

}  // namespace grite::kernels
