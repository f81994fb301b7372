#include "grite/compat/resource.h"

#include <fmt/format.h>

#include "grite/commands/pathspec.h"
#include "grite/state/path_holds.h"

namespace grite {
namespace {

constexpr std::string_view kIssuePrefix = "issue:";
constexpr std::string_view kNamedLocks = ".git/locks/";
constexpr std::string_view kEveryPath = "**";

Resource path_resource(const Glob& glob) {
  return {subject_of(glob), glob};
}

/// So that it is one name of a path, whatever it holds.
std::string escape_lock_name(std::string_view name) {
  std::string text;
  for (const char c : name) text += c == '/' ? "%2F" : c == '%' ? "%25" : std::string(1, c);
  return text;
}

std::string unescape_lock_name(std::string_view text) {
  std::string name;
  while (!text.empty()) {
    const bool is_slash = text.starts_with("%2F");
    name += is_slash ? '/' : text.front();
    text.remove_prefix(is_slash || text.starts_with("%25") ? 3 : 1);
  }
  return name;
}

/// A file is spelled in one way while it exists and in another while it does not; its claim keeps the first.
Resource as_claimed(Context& context, Resource resource) {
  const std::string spelling = plain_spelling(resource.glob.value());
  const Timestamp now = context.now();
  context.engine().read([&](const View& view) {
    view.each_claimed([&](const Entry& entry) {
      const Turn* turn = entry.standing.in(Phase::claimed);
      if (turn == nullptr || entry.is_task) return true;
      Resource held = resource_of(entry, std::get<Claim>(turn->terms));
      if (!held.glob || plain_spelling(*held.glob) != spelling) return true;
      resource = std::move(held);
      return !turn->live(now);
    });
  });
  return resource;
}

}  // namespace

Request Resource::claim(const ClaimTerms& terms) const {
  if (glob) return PathClaimRequest{{*glob}, terms};
  return ClaimRequest{.task = TaskId::parse(subject), .terms = terms};
}

Resource resource_named(Context& context, const std::string& name) {
  if (name.starts_with("repo:")) return path_resource({std::string(kEveryPath)});
  if (name.starts_with(kPathPrefix)) {
    const std::filesystem::path& root = context.repository().root();
    const std::vector<Glob> globs = globs_from_root({name.substr(kPathPrefix.size())}, root, root);
    if (globs.size() == 1) return as_claimed(context, path_resource(globs.front()));
    throw Error(Exit::bad_input, fmt::format("{} names several paths", name),
                "lock one at a time, or take them together with `grite claim path`");
  }
  if (name.starts_with(kIssuePrefix) && name != kIssuePrefix) {
    try {
      return {subject_of(context.resolve(name.substr(kIssuePrefix.size())))};
    } catch (const Error& error) {
      if (error.exit() != Exit::not_found) throw;
      context.warn(fmt::format("{} names no issue, so the lock is on that name only", name));
    }
  }
  return path_resource({std::string(kNamedLocks) + escape_lock_name(name), true});
}

Resource resource_of(const Entry& entry, const Claim& claim) {
  if (!entry.subject.starts_with(kPathPrefix)) return {entry.subject};
  return path_resource(globs_of(entry, claim).front());
}

std::string name_of(const Resource& resource) {
  if (!resource.glob) return std::string(kIssuePrefix) + resource.subject;
  const std::string_view text = resource.glob->text;
  if (text == kEveryPath) return "repo:global";
  return text.starts_with(kNamedLocks) ? unescape_lock_name(text.substr(kNamedLocks.size()))
                                       : resource.subject;
}

bool covers(const Resource& outer, const Resource& inner) {
  if (!outer.glob || !inner.glob || outer.glob->file) return false;
  return outer.glob->text == kEveryPath ||
         (!has_wildcard(outer.glob->text) &&
          plain_spelling(*inner.glob).starts_with(plain_spelling(*outer.glob) + '/'));
}

}  // namespace grite
