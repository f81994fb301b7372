#include "grite/import/github_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "grite/import/github_record.h"
#include "grite/import/json_members.h"
#include "grite/import/plain_record.h"

namespace grite {
namespace {

/// With the pages of `gh api --paginate --slurp`, which are arrays in an array, taken apart.
std::vector<Passage> issue_passages(std::string_view text) {
  std::vector<Passage> passages;
  each_json_passage(text, [&](const Passage& outer) {
    if (!outer.text.starts_with('[')) return passages.push_back(outer);
    each_json_passage(outer.text, [&](const Passage& inner) {
      passages.push_back({outer.line + inner.line - 1, inner.text});
    });
  });
  return passages;
}

std::vector<Record> read_github(std::string_view text, Remarks& remarks) {
  check_line_count(text, remarks);
  refuse_conflict_markers(text, remarks);
  std::vector<Record> records;
  TitleIds title_ids;
  for (const Passage& passage : issue_passages(text)) {
    try {
      SortedJson issue = parse_json_record(passage.text);
      if (is_pull_request(issue)) {
        remarks.warn("pull requests, so left out", fmt::format("line {}", passage.line));
        continue;
      }
      Record record = github_record(std::move(issue));
      record.line = passage.line;
      if (record.origin.id.empty()) record.origin.id = title_ids.next(record.title);
      records.push_back(std::move(record));
    } catch (const Error& error) {
      remarks.invalid(passage.line, error.what());
    }
  }
  return records;
}

bool looks_like_github(std::string_view text) {
  constexpr std::size_t kTried = 5;
  std::vector<Passage> passages = issue_passages(text.substr(0, limits::kEvent));
  passages.resize(std::min(passages.size(), kTried));
  for (const Passage& passage : passages) {
    try {
      return is_from_github(parse_json_record(passage.text));
    } catch (const Error&) {
      continue;  // The reader will name the damage.
    }
  }
  return false;
}

}  // namespace

constexpr Format kGithubFormat{.name = kGithub,
                               .body_member = kPlainBody,
                               .detect = looks_like_github,
                               .read = read_github,
                               .restore = restore_plain,
                               .plain = true};

}  // namespace grite
