#include "harness/repair/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <span>

#include "grite/base/secrets.h"
#include "grite/base/text.h"
#include "grite/commands/render.h"
#include "harness/agent/excerpt.h"
#include "harness/agent/tether.h"
#include "harness/cli/git.h"
#include "kernels/format/python_file.h"
#include "kernels/oracle/sweep.h"

namespace grite::harness {
namespace {

Words unjudged_paths(const Survey& survey) {
  Words paths;
  for (const auto& [path, diagnosis] : survey) {
    if (diagnosis.kind == Diagnosis::Kind::right) paths.push_back(path);
  }
  return paths;
}

std::string failure_report(const Json& result) {
  std::string report =
      fmt::format("{}{} of the op {}: {}", result.at("file").get<std::string>(), kFailsTheOracle,
                  result.value("op", ""), result.at("fault").get<std::string>());
  if (result.at("line").is_number()) report += fmt::format(", at line {}", result.at("line").dump());
  report += fmt::format(".\n\n{}\n", result.at("message").get<std::string>());
  for (const char* fact : {"case", "pattern", "replay"}) {
    if (result.contains(fact) && result.at(fact).is_string())
      report += fmt::format("\n{}: {}", fact, result.at(fact).get<std::string>());
  }
  return report;
}

Diagnosis diagnosis_of(const Json& result) {
  const std::string verdict = result.value("verdict", "error");
  if (verdict == "fail") return {Diagnosis::Kind::wrong, result.at("fault"), failure_report(result)};
  if (verdict != "pass") return {Diagnosis::Kind::skipped, result.at("message"), result.value("hint", "")};
  return {.report = fmt::format("{} passes the oracle of the op {}. Make it faster, and keep it right.",
                                result.at("file").get<std::string>(), result.value("op", ""))};
}

/// The result of each file, in order.
Json verify_files(std::span<const std::string> paths, const Workplace& worktree, const Plan& plan) {
  ProcessSpec spec{.argv = {worktree.program(), "--json", "kernel", "verify", "--backend", plan.backend,
                            "--seed", std::to_string(plan.seed), "--"},
                   .dir = worktree.dir(),
                   .env = worktree.env()};
  spec.argv.insert(spec.argv.end(), paths.begin(), paths.end());
  const ProcessResult run = run_tethered(std::move(spec));
  const Json envelope = Json::parse(last_lines(run.out, 1), nullptr, false);
  if (envelope.is_object() && envelope.contains(run.ok() ? "data" : "error")) {
    const Json& reply = envelope.at(run.ok() ? "data" : "error");
    const Json facts = run.ok() ? reply : reply.value("details", Json());
    if (facts.contains("results")) return facts.at("results");
    if (paths.size() == 1) return Json::array({facts.contains("verdict") ? facts : reply});
  }
  throw Error(
      Exit::environment,
      fmt::format("`grite kernel verify` ended with status {}: {}", run.status, last_lines(run.out, 3)),
      "run it on the folder yourself, to see why");
}

Diagnosis check_file(const std::string& path, const Workplace& worktree, const std::string& name,
                     const PinnedCheck& check) {
  constexpr std::size_t kOutputKept = std::size_t{32} << 10;
  constexpr std::size_t kLinesKept = 80;
  worktree.git({"-c", "core.hooksPath=/dev/null", "reset", "-q", "--hard"});
  worktree.git({"clean", "-qffdx"});
  const ProcessResult run = run_tethered({.argv = {"/bin/sh", "-c", check.command, "sh", path},
                                          .dir = worktree.dir(),
                                          .env = worktree.with("GRITE_CHECK", name).env(),
                                          .timeout = check.timeout,
                                          .output_limit = kOutputKept});
  if (run.ok()) return {};
  std::string output = mask_secrets(to_utf8(run.out));
  std::erase(output, '\0');
  std::string reason = run.timed_out
                           ? fmt::format("check {} timed out after {}", name, format_duration(check.timeout))
                           : fmt::format("check {} failed with exit {}", name, run.status);
  std::string report = fmt::format("{}: {}.\n\n{}", path, reason, last_lines(output, kLinesKept));
  return {Diagnosis::Kind::wrong, std::move(reason), std::move(report)};
}

void show_surveyed(Progress& progress, std::size_t done, std::size_t all) {
  progress.show({fmt::format("judged {} of {}", done, counted(static_cast<std::int64_t>(all), "kernel"))});
}

}  // namespace

Survey list_kernels(const Workplace& worktree, const std::string& path, const Plan& plan) {
  Survey survey;
  for (const std::string& entry :
       nul_separated(literal(worktree).git({"ls-tree", "-r", "-z", "--full-tree", "HEAD", "--", path}))) {
    const std::string file = entry.substr(entry.find('\t') + 1);
    const bool is_python = plan.check.empty() && kernels::declares_python_kernel(worktree.dir() / file);
    if (!file.ends_with(".cu") && !is_python) continue;
    Diagnosis& diagnosis = survey[to_utf8(file)];
    if (!is_utf8(file) || file.find('\n') != std::string::npos) {
      diagnosis = {Diagnosis::Kind::skipped, "its name is not one line of UTF-8", "rename it"};
    } else if (!entry.starts_with("100")) {
      diagnosis = {Diagnosis::Kind::skipped, "it is a link", "repair the file that it leads to"};
    } else if (is_python && plan.optimize) {
      diagnosis = {Diagnosis::Kind::skipped, "it is in Python", "a run without --optimize"};
    }
  }
  if (!plan.check.empty()) return survey;
  const Words listed = unjudged_paths(survey);
  Words kept = listed;
  kernels::drop_plain_sources(kept, worktree.dir());
  for (const std::string& file : listed) {
    if (!std::ranges::binary_search(kept, file)) survey.erase(file);
  }
  return survey;
}

void admit_families(Survey& kernels, const std::vector<Family>& families, const std::string& path,
                    const Plan& plan) {
  for (const Family& family : families) {
    const Words files = Original{"", family.path, family.others}.paths();
    const bool is_named = std::ranges::any_of(files, [&](const std::string& file) {
      return file == path || (file.ends_with(".cu") && (path == "." || file.starts_with(path + "/")));
    });
    for (const std::string& file : files) {
      if (std::ranges::count(family.kernels, file) == 0) kernels.erase(file);
    }
    for (const std::string& kernel : family.kernels) {
      if (!is_named && !kernels.contains(kernel)) continue;
      Diagnosis& diagnosis = kernels[kernel];
      if (family.path.empty()) {
        diagnosis = {Diagnosis::Kind::skipped, "its real file is not committed in this repository",
                     "a `source:` path from its own folder to a committed file"};
      } else if (plan.optimize) {
        diagnosis = {Diagnosis::Kind::skipped, "its code is in a real file, or shared with one",
                     "a run without --optimize"};
      }
    }
  }
}

Survey by_task(const Survey& kernels, const std::vector<Family>& families) {
  constexpr std::size_t kFamilyReport = std::size_t{48} << 10;
  Survey tasks = kernels;
  for (const Family& family : families) {
    Diagnosis all{.kind = Diagnosis::Kind::skipped};
    std::vector<Diagnosis> wrong;
    bool is_surveyed = false;
    for (const std::string& kernel : family.kernels) {
      auto member = tasks.extract(kernel);
      if (member.empty()) continue;
      is_surveyed = true;
      if (member.mapped().kind == Diagnosis::Kind::right) all.kind = Diagnosis::Kind::right;
      if (member.mapped().kind == Diagnosis::Kind::wrong) wrong.push_back(std::move(member.mapped()));
    }
    for (const Diagnosis& one : wrong) {
      all.kind = Diagnosis::Kind::wrong;
      all.report += opening_of(one.report, kFamilyReport / wrong.size()) + "\n\n";
    }
    if (is_surveyed && !family.path.empty()) tasks[family.path] = std::move(all);
  }
  return tasks;
}

void survey_by_oracle(Survey& survey, const Workplace& worktree, const Plan& plan, Progress& progress) {
  // One command judges its files on all cores, and shares references among them.
  const std::size_t batch = std::max<std::size_t>(16, std::size_t{4} * kernels::core_count());
  const Words paths = unjudged_paths(survey);
  for (std::size_t done = 0; done < paths.size(); done += batch) {
    show_surveyed(progress, done, paths.size());
    const auto some = std::span(paths).subspan(done, std::min(batch, paths.size() - done));
    const Json results = verify_files(some, worktree, plan);
    for (std::size_t i = 0; i < some.size(); ++i) survey.at(some[i]) = diagnosis_of(results.at(i));
  }
}

void survey_by_check(Survey& survey, const std::vector<Workplace>& worktrees, const std::string& name,
                     const PinnedCheck& check, Progress& progress) {
  const Words paths = unjudged_paths(survey);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  kernels::sweep(worktrees.size(), static_cast<unsigned>(worktrees.size()), [&](std::size_t seat) {
    for (std::size_t i = next++; i < paths.size(); i = next++) {
      show_surveyed(progress, done, paths.size());
      survey.at(paths[i]) = check_file(paths[i], worktrees[seat], name, check);
      ++done;
    }
    return true;
  });
}

}  // namespace grite::harness
