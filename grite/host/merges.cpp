#include "grite/host/merges.h"

#include <fmt/format.h>
#include <strings.h>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/host/git.h"

namespace grite {
namespace {

constexpr std::string_view kTaskTrailer = "Grite-Task:";

/// The names after the trailer's key, with commas or spaces between.
std::vector<std::string_view> tasks_named_in(std::string_view line) {
  line = trim(line);
  if (line.size() < kTaskTrailer.size() ||
      ::strncasecmp(line.data(), kTaskTrailer.data(), kTaskTrailer.size()) != 0)
    return {};
  std::vector<std::string_view> names;
  for (const std::string_view part : split(line.substr(kTaskTrailer.size()), ',')) {
    for (const std::string_view name : split(trim(part), ' ')) names.push_back(name);
  }
  return names;
}

}  // namespace

std::vector<TaskTrailer> task_trailers(const Repository& repository, const Environment& env,
                                       const std::string& tip) {
  const ProcessResult log = git(repository, env,
                                {"rev-list", "--regexp-ignore-case", "--fixed-strings",
                                 fmt::format("--grep={}", kTaskTrailer), "--format=%B%x00", tip, "--"});
  if (log.status != 0 || log.truncated) {
    throw Error(Exit::environment, fmt::format("cannot read the history of {}: {}", tip, trim(log.err)),
                "`git log` must work in this clone");
  }
  std::vector<TaskTrailer> trailers;
  for (const std::string_view record : split(log.out, '\0')) {
    const std::vector<std::string_view> lines = split(record, '\n');
    for (const std::string_view line : lines) {
      // The first line is `commit ID`.
      for (const std::string_view name : tasks_named_in(line))
        trailers.push_back({std::string(split(lines.front(), ' ').back()), std::string(name)});
    }
  }
  return trailers;
}

bool has_commit(const Repository& repository, const Environment& env, const std::string& tip,
                const std::string& commit) {
  return is_object_id(tip) && is_object_id(commit) &&
         git(repository, env, {"merge-base", "--is-ancestor", commit, tip}).status == 0;
}

std::optional<std::string> commit_named(const Repository& repository, const Environment& env,
                                        const std::string& name) {
  return git_line(repository, env,
                  {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
}

bool is_shallow(const Repository& repository, const Environment& env) {
  return git_line(repository, env, {"rev-parse", "--is-shallow-repository"}) == "true";
}

}  // namespace grite
