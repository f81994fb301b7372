#include "grite/log/commit_text.h"

#include <charconv>

#include "grite/base/text.h"

namespace grite {
namespace {

constexpr std::string_view kEmptyTreeLine = "tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n";
constexpr std::string_view kOwnIdentity = "grite <grite@invalid>";
constexpr std::string_view kParentField = "parent ";
constexpr std::string_view kCommitterField = "committer ";

void parse_committer(std::string_view committer, CommitText& commit) {
  commit.own = committer.starts_with(kOwnIdentity);
  const std::string_view date = trim(committer.substr(committer.rfind('>') + 1));
  std::from_chars(date.data(), date.data() + date.size(), commit.date);
}

}  // namespace

std::optional<CommitText> parse_commit(std::string_view text) {
  CommitText commit;
  const std::size_t gap = text.find("\n\n");
  if (gap != std::string_view::npos) commit.message = text.substr(gap + 2);
  const auto lines = split(text.substr(0, gap), '\n');
  // As in git, only the lines that directly follow the tree name parents.
  std::size_t i = 1;
  for (; i < lines.size() && lines[i].starts_with(kParentField); ++i) {
    const auto parent = CommitId::parse(lines[i].substr(kParentField.size()));
    if (!parent) return std::nullopt;
    commit.parents.push_back(*parent);
  }
  for (; i < lines.size(); ++i) {
    if (lines[i].starts_with(kCommitterField))
      parse_committer(lines[i].substr(kCommitterField.size()), commit);
  }
  return commit;
}

std::string format_commit(std::span<const CommitId> parents, std::int64_t date, std::string_view message) {
  std::string text(kEmptyTreeLine);
  for (const CommitId& parent : parents) text.append(kParentField).append(parent.hex()).append("\n");
  const std::string stamp = std::string(kOwnIdentity) + " " + std::to_string(date) + " +0000\n";
  text.append("author ").append(stamp).append(kCommitterField).append(stamp).append("\n").append(message);
  return text;
}

}  // namespace grite
