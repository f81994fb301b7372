#include "harness/cli/git.h"

#include <fmt/core.h>

#include <charconv>

#include "grite/base/text.h"

namespace grite::harness {

Workplace literal(const Workplace& place) {
  return place.with("GIT_NO_REPLACE_OBJECTS", "1").with("GIT_LITERAL_PATHSPECS", "1");
}

Workplace with_git_setting(const Workplace& place, std::string_view key, std::string_view value) {
  const std::string given = place.env().get("GIT_CONFIG_COUNT");
  int count = 0;
  std::from_chars(given.data(), given.data() + given.size(), count);
  return place.with(fmt::format("GIT_CONFIG_KEY_{}", count), key)
      .with(fmt::format("GIT_CONFIG_VALUE_{}", count), value)
      .with("GIT_CONFIG_COUNT", std::to_string(count + 1));
}

std::vector<std::string> nul_separated(std::string_view output) {
  const auto fields = split(output, '\0');
  return {fields.begin(), fields.end()};
}

std::optional<std::string> object_named(const Workplace& place, const std::string& name) {
  const ProcessResult found = place.try_git({"rev-parse", "-q", "--verify", name});
  if (!found.ok()) return std::nullopt;
  return std::string(trim(found.out));
}

bool has_commit(const Workplace& place, const std::string& commit) {
  return literal(place).try_git({"cat-file", "-e", commit + "^{commit}"}).ok();
}

bool is_ancestor(const Workplace& place, const std::string& commit, const std::string& of) {
  return commit == of || place.try_git({"merge-base", "--is-ancestor", commit, of}).ok();
}

void check_out(const Workplace& worktree, const std::string& commit) {
  worktree.git({"-c", "core.hooksPath=/dev/null", "checkout", "-q", "--force", "--detach", commit});
}

}  // namespace grite::harness
