#include "harness/search/lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "grite/base/recode.h"
#include "grite/base/text.h"
#include "kernels/format/source_text.h"

namespace grite::harness::editing {
namespace {

/// Empty if the encoding lacks a character.
std::string encoded(std::string_view text, const char* encoding) {
  const auto recoded = recode(text, "UTF-8", encoding);
  return recoded && recoded->complete ? recoded->text : std::string();
}

/// `end` is one unit of the encoding.
Lines split_after(std::string_view bytes, std::string_view end) {
  Lines lines;
  std::size_t start = 0;
  for (std::size_t at = 0; at < bytes.size(); at += end.size()) {
    if (bytes.substr(at, end.size()) != end) continue;
    lines.push_back(bytes.substr(start, at + end.size() - start));
    start = at + end.size();
  }
  if (start < bytes.size()) lines.push_back(bytes.substr(start));
  return lines;
}

/// Empty if `bytes` is not in this encoding.
std::string rewritten(std::string_view bytes, const Lines& before, const Lines& after, const char* encoding) {
  std::string result = encoded("\xEF\xBB\xBF", encoding);
  if (!bytes.starts_with(result)) result.clear();
  bytes.remove_prefix(result.size());
  const std::string feed = encoded("\n", encoding);
  const std::string both = encoded("\r\n", encoding);
  if (feed.empty()) return {};
  const bool has_feeds = bytes.find(feed) != std::string_view::npos;
  const Lines raw = split_after(bytes, has_feeds ? feed : encoded("\r", encoding));
  if (raw.size() < before.size() || raw.empty()) return {};
  std::size_t kept = 0;
  for (const Hunk& hunk : hunks_between(before, after)) {
    result += span_of(raw, kept, hunk.before - kept);
    kept = hunk.before + hunk.removed;
    const std::string_view neighbour =
        raw[std::min(hunk.before, raw.size() - std::min<std::size_t>(raw.size(), 2))];
    for (std::size_t i = 0; i < hunk.added; ++i) {
      std::string line(after[hunk.after + i]);
      if (line.ends_with('\n'))
        line.replace(line.size() - 1, 1, !has_feeds ? "\r" : neighbour.ends_with(both) ? "\r\n" : "\n");
      result += encoded(line, encoding);
    }
  }
  return result.append(span_of(raw, kept, raw.size() - kept));
}

void print_lines(std::string& diff, char mark, const Lines& lines, std::size_t first, std::size_t end) {
  for (std::size_t i = first; i < end; ++i)
    diff += fmt::format("{}{}{}", mark, lines[i],
                        lines[i].ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

}  // namespace

Lines lines_of(std::string_view text) {
  return split_after(text, "\n");
}

std::string_view span_of(const Lines& lines, std::size_t first, std::size_t count) {
  return count == 0 ? std::string_view()
                    : std::string_view(lines[first].begin(), lines[first + count - 1].end());
}

std::vector<Hunk> hunks_between(const Lines& before, const Lines& after) {
  std::vector<Hunk> hunks;
  std::size_t i = 0;
  std::size_t j = 0;
  const auto meet_at = [&](std::size_t a, std::size_t b) {
    return a < before.size() && b < after.size() ? before[a] == after[b]
                                                 : a == before.size() && b == after.size();
  };
  for (; i < before.size() || j < after.size(); ++i, ++j) {
    // The nearest place where the texts meet again.
    std::size_t removed = 0;
    std::size_t added = 0;
    while (!meet_at(i + removed, j + added)) {
      if (added == 0) {
        added = std::exchange(removed, 0) + 1;
      } else {
        ++removed;
        --added;
      }
    }
    if (removed + added > 0) hunks.push_back({i, removed, j, added});
    i += removed;
    j += added;
  }
  return hunks;
}

std::string unified_diff(std::string_view name, std::string_view before, std::string_view after) {
  constexpr std::size_t kContext = 3;
  const Lines was = lines_of(before);
  const Lines is = lines_of(after);
  const std::vector<Hunk> hunks = hunks_between(was, is);
  std::string diff = fmt::format("--- {}\n+++ {}\n", name, name);
  for (std::size_t first = 0, end = 1; first < hunks.size(); first = end++) {
    const auto end_of = [&](std::size_t i) { return hunks[i].before + hunks[i].removed; };
    while (end < hunks.size() && hunks[end].before <= end_of(end - 1) + (2 * kContext)) ++end;
    const std::size_t lead = std::min(kContext, hunks[first].before);
    const std::size_t trail = std::min(kContext, was.size() - end_of(end - 1));
    std::size_t at = hunks[first].before - lead;
    const std::size_t new_start = hunks[first].after - lead;
    diff += fmt::format("@@ -{},{} +{},{} @@\n", at + 1, end_of(end - 1) + trail - at, new_start + 1,
                        hunks[end - 1].after + hunks[end - 1].added + trail - new_start);
    for (std::size_t i = first; i < end; at = end_of(i++)) {
      print_lines(diff, ' ', was, at, hunks[i].before);
      print_lines(diff, '-', was, hunks[i].before, end_of(i));
      print_lines(diff, '+', is, hunks[i].after, hunks[i].after + hunks[i].added);
    }
    print_lines(diff, ' ', was, at, at + trail);
  }
  return diff;
}

std::string with_text(std::string_view bytes, std::string_view text) {
  const std::string old_text = kernels::decode_source(bytes, "the file");
  const bool is_wide = bytes.find('\0') != std::string_view::npos;
  const char* narrow = is_utf8(bytes) ? "UTF-8" : "WINDOWS-1252";
  const bool is_big_endian = bytes.starts_with("\xFE\xFF") || bytes.starts_with('\0');
  const char* encoding = !is_wide ? narrow : is_big_endian ? "UTF-16BE" : "UTF-16LE";
  for (const char* tried : {encoding, "UTF-8"}) {
    std::string result = rewritten(bytes, lines_of(old_text), lines_of(text), tried);
    if (!result.empty() && kernels::decode_source(result, "the file") == text) return result;
    if (is_wide) break;
  }
  return std::string(text);
}

}  // namespace grite::harness::editing
