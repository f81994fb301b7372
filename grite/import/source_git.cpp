#include "grite/import/source_git.h"

#include <fmt/core.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/import/importer.h"
#include "grite/os/git_environment.h"

namespace grite {

std::string_view take_until(std::string_view& rest, char end) {
  const std::string_view taken = rest.substr(0, rest.find(end));
  rest.remove_prefix(std::min(rest.size(), taken.size() + 1));
  return taken;
}

Environment neutral_environment(const Environment& callers) {
  Environment env = without_repository(callers);
  for (const char* name : {"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"})
    env.unset(name);
  env.set("GIT_LITERAL_PATHSPECS", "1");
  env.set("GIT_NO_REPLACE_OBJECTS", "1");
  return env;
}

std::string source_git_output(ProcessSpec spec, const Repository& repository, std::string too_large_hint) {
  spec.output_limit = kImportLimit;
  ProcessResult result = run_process(spec);
  const std::string name = to_utf8(repository.root().string());
  if (!result.ok()) {
    throw Error(Exit::bad_input,
                fmt::format("git cannot read the history of {}: {}", name, to_utf8(trim(result.err))),
                "check the repository with `git fsck`");
  }
  if (result.truncated) {
    throw Error(Exit::bad_input,
                fmt::format("the history to read in {} is larger than {} MiB", name, kImportLimit >> 20U),
                std::move(too_large_hint));
  }
  return std::move(result.out);
}

}  // namespace grite
