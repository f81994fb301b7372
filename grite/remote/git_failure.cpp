#include "grite/remote/git_failure.h"

#include <algorithm>
#include <set>

#include "grite/base/text.h"

namespace grite {
namespace {

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases,
                             [&](auto phrase) { return text.find(phrase) != std::string_view::npos; });
}

bool is_git_chatter(std::string_view line) {
  return line.empty() || line == "remote:" || line.starts_with("hint:") || line.starts_with("From ") ||
         mentions(line, {"% (", " objects: ", "Delta compression", "(delta ", "failed to push some refs",
                         "Please make sure you have the correct", "and the repository exists", " -> fetched/",
                         " -> refs/fetched/"});
}

/// Git's own words on one line: why it refused refs, then its messages less progress and advice. Of many
/// lines the first and the last are kept, since a server's banner comes before the cause.
std::string git_complaint(const ProcessResult& result) {
  constexpr std::ptrdiff_t kLinesAtEachEnd = 3;
  constexpr std::size_t kLongestLine = 300;
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(result.out, '\n')) {
    if (line.starts_with("!\t")) lines.push_back(line.substr(line.rfind('\t') + 1));
  }
  for (const std::string_view line : split(result.err, '\n')) {
    for (const std::string_view piece : split(line, '\r')) lines.push_back(trim(piece));
  }
  std::set<std::string_view> seen;
  std::erase_if(lines,
                [&](std::string_view line) { return is_git_chatter(line) || !seen.insert(line).second; });
  if (std::ssize(lines) > 2 * kLinesAtEachEnd)
    lines.erase(lines.begin() + kLinesAtEachEnd, lines.end() - kLinesAtEachEnd);
  std::string text;
  for (const std::string_view line : lines)
    text.append(text.empty() ? "" : "; ").append(without_credentials(line).substr(0, kLongestLine));
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text.empty() ? "git ended with status " + std::to_string(result.status) : to_utf8(text);
}

bool is_access_refused(std::string_view complaint) {
  return mentions(complaint,
                  {"Authentication failed", "could not read Username", "could not read Password",
                   "Permission denied", "Permission to ", "ccess denied", "error: 401", "error: 403",
                   "not allowed to", "read only", "read-only", "insufficient permission"});
}

/// A refusal that is not just another clone's push getting there first.
bool is_ref_denied(std::string_view porcelain) {
  return std::ranges::any_of(split(porcelain, '\n'), [](std::string_view line) {
    return mentions(line, {"[remote rejected]"}) &&
           !mentions(line, {"failed to update ref", "cannot lock ref", "failed to lock",
                            "incorrect old value", "reference already exists", "reference does not exist"});
  });
}

/// The causes that a fetch and a push share.
std::optional<Error> explain_either(const ProcessResult& result, const RemoteChoice& remote,
                                    Duration timeout) {
  const std::string label = remote_label(remote);
  if (result.timed_out) {
    return Error(Exit::environment,
                 "remote " + label + " timed out: no answer for " + format_duration(timeout),
                 "try again, allow more time with grite.timeout, or work without it with --offline");
  }
  if (mentions(result.err, {"mismatched algorithms", "hash algorithm", "object format", "object-format"})) {
    return Error(Exit::environment, "remote " + label + " uses SHA-256, and cannot hold grite's SHA-1 log",
                 "set grite.remote to a SHA-1 repository, or to `none`");
  }
  if (mentions(result.err, {"Host key verification failed"})) {
    return Error(Exit::environment,
                 "ssh does not trust the host key of remote " + label + ": " + git_complaint(result),
                 "grite never prompts: run `git ls-remote` on the remote's URL once, and check the key that "
                 "ssh shows");
  }
  if (!remote.trusted && mentions(result.err, {"transport '"}) && mentions(result.err, {"' not allowed"})) {
    return Error(Exit::environment,
                 ".griteconfig may not name the remote " + label + ": " + git_complaint(result),
                 "if you trust it, set it yourself with `git config grite.remote URL`");
  }
  return std::nullopt;
}

Error unreachable_remote(const RemoteChoice& remote, const std::string& complaint) {
  return {Exit::environment, "cannot reach remote " + remote_label(remote) + ": " + complaint,
          "check the network and the remote's URL, or work without it with --offline"};
}

}  // namespace

std::string without_credentials(std::string_view text) {
  constexpr std::string_view kMark = "://";
  std::string result;
  for (std::size_t mark = text.find(kMark); mark != std::string_view::npos; mark = text.find(kMark)) {
    result += text.substr(0, mark + kMark.size());
    text.remove_prefix(mark + kMark.size());
    std::string_view rest = text.substr(0, text.find_first_of(" \t\r\n"));
    if (const std::size_t at = rest.rfind('@'); at != std::string_view::npos) {
      text.remove_prefix(at + 1);
      rest.remove_prefix(at + 1);
    }
    rest = rest.substr(0, rest.find('\''));
    text.remove_prefix(rest.size());
    result += rest.substr(0, rest.find('?'));
  }
  return result.append(text);
}

std::string remote_label(const RemoteChoice& remote) {
  std::string label = remote.name.empty() ? remote.url : remote.name;
  // A password may hold a space, which would end the URL for `without_credentials`.
  const std::size_t start = label.find("://");
  const std::size_t at = label.rfind('@');
  if (at != std::string::npos && start < at) label.replace(start, at + 1 - start, "://");
  return to_utf8(without_credentials(label));
}

bool says_busy(const ProcessResult& result) {
  // The last is how sshd sheds connections beyond its MaxStartups.
  return !result.timed_out && mentions(result.err, {"returned error: 429", "returned error: 503", "HTTP 429",
                                                    "HTTP 503", "kex_exchange_identification"});
}

Error explain_busy(const ProcessResult& result, const RemoteChoice& remote, Duration wait) {
  return {Exit::environment,
          "remote " + remote_label(remote) + " is busy or limits the rate of requests" +
              (result.err.empty() ? "" : ": " + git_complaint(result)),
          "try again in " + format_duration(std::chrono::ceil<std::chrono::seconds>(wait)) +
              ", let grite wait longer with grite.timeout, or work without it with --offline"};
}

Error explain_fetch(const ProcessResult& result, const RemoteChoice& remote, Duration timeout) {
  if (auto error = explain_either(result, remote, timeout)) return *error;
  const std::string complaint = git_complaint(result);
  if (mentions(complaint, {"refs/fetched/", "refs/heads/log", "store.git/objects"})) {
    return {Exit::environment, "cannot fetch into the store: " + complaint,
            "check the free disk space, then run `grite doctor --fix`"};
  }
  if (!is_access_refused(complaint)) return unreachable_remote(remote, complaint);
  return {
      Exit::environment, "remote " + remote_label(remote) + " denied access: " + complaint,
      "grite never prompts: set up a credential helper or an SSH agent, so that `git fetch` needs no answer"};
}

Error explain_push(const ProcessResult& result, const RemoteChoice& remote, Duration timeout) {
  if (auto error = explain_either(result, remote, timeout)) return *error;
  const std::string complaint = git_complaint(result);
  if (mentions(complaint, {"could not read Username", "could not read Password"}))
    return explain_fetch(result, remote, timeout);
  if (is_ref_denied(result.out) || is_access_refused(complaint)) {
    return {Exit::environment, "remote " + remote_label(remote) + " denied the push: " + complaint,
            "check your credentials; if the host takes only branches, set grite.refPrefix to "
            "refs/heads/grite; or set grite.remote to a repository that you may push to; or have the claim "
            "made from outside with --actor"};
  }
  if (!mentions(result.out, {"[rejected]", "[remote rejected]"}))
    return unreachable_remote(remote, complaint);
  return {Exit::environment, "remote " + remote_label(remote) + " refused the push: " + complaint,
          "other clones may be pushing too, so try again; if it lasts, look for a stale .lock file on the "
          "remote"};
}

}  // namespace grite
