#include "kernels/format/header_comments.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "grite/base/text.h"
#include "kernels/format/header_lines.h"

namespace grite::kernels {
namespace {

/// A comment, read as `key: value`.
struct Labelled {
  std::string key;
  bool has_colon = false;
  std::string value;
  int line = 0;
};

std::string_view without_trailer(std::string_view value) {
  value = trim(value.substr(0, std::min(value.find(" //"), value.find("\t//"))));
  while (value.ends_with(';')) value = trim(value.substr(0, value.size() - 1));
  return value;
}

bool goes_on(const Labelled& comment) {
  const std::string& value = comment.value;
  return comment.key == "launch" && comment.has_colon && value.size() < 4096 &&
         (value.ends_with(',') || value.ends_with('(') || value.ends_with("<<<") || value.ends_with(">>>"));
}

std::vector<Labelled> label_comments(const std::vector<Comment>& comments) {
  std::vector<Labelled> labelled;
  int previous_line = 0;
  for (const auto& [line, text] : comments) {
    const std::size_t end = std::min(text.find_first_of(":= \t"), text.size());
    std::string_view rest = trim(std::string_view(text).substr(end));
    const bool has_colon = rest.starts_with(':') && !rest.starts_with("::");
    if (line == previous_line + 1 && !has_colon && !labelled.empty() && goes_on(labelled.back())) {
      labelled.back().value.append(" ").append(without_trailer(text));
    } else {
      if (has_colon || rest.starts_with('=')) rest.remove_prefix(1);
      labelled.push_back({text.substr(0, end), has_colon, std::string(without_trailer(rest)), line});
    }
    previous_line = line;
  }
  return labelled;
}

/// Whether one letter that was added, dropped, changed or swapped with its neighbour makes the difference.
bool is_slip_for(std::string_view typed, std::string_view key) {
  while (!typed.empty() && !key.empty() && typed.front() == key.front()) {
    typed.remove_prefix(1);
    key.remove_prefix(1);
  }
  while (!typed.empty() && !key.empty() && typed.back() == key.back()) {
    typed.remove_suffix(1);
    key.remove_suffix(1);
  }
  return (typed.size() <= 1 && key.size() <= 1) ||
         std::ranges::equal(typed, std::string(key.rbegin(), key.rend()));
}

bool resembles(const Labelled& comment, std::string_view key) {
  const std::string typed = ascii_lower(comment.key);
  if (!comment.has_colon) return comment.key == key;
  if (key == "op") return typed == "op" || typed == "ops" || typed == "operation";
  return is_slip_for(typed, key) || (key == "zeroed" && (typed == "zero" || typed == "zeros"));
}

/// Whether the value would do for `key`. Prose that starts with a similar word does not.
bool fits(const Labelled& comment, const HeaderKey& key, const Macros& macros) {
  const bool takes_any_word = key.name == "op" || key.name == "zeroed";
  if (takes_any_word && !is_identifier(comment.value)) return false;
  if (key.name == "requires" && comment.value.find_first_of("<>=") == std::string::npos) return false;
  try {
    KernelFile trial;
    key.read({comment.value, comment.line, macros}, trial);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string example_of(const HeaderKey& key) {
  return fmt::format("for example: // {}: {}", key.name, key.example);
}

/// A misspelt header line would change the verdict in silence. Far from the header, it is taken for prose.
void refuse_near_misses(const std::vector<Labelled>& others, const std::set<int>& header_lines,
                        const Macros& macros, const KernelFile& kernel) {
  for (const Labelled& comment : others) {
    const auto next = header_lines.lower_bound(comment.line - 2);
    const bool is_near = next != header_lines.end() && *next <= comment.line + 2;
    for (const HeaderKey& key : header_keys()) {
      const bool is_missed = (key.name == "launch" && kernel.launches.empty()) ||
                             (key.name == "dtypes" && kernel.dtypes.empty());
      const bool is_settled = key.name == "op" && !kernel.op.empty();
      if (is_settled || !(is_near || is_missed) || !resembles(comment, key.name) ||
          !fits(comment, key, macros))
        continue;
      throw error_at(kernel.name, comment.line,
                     fmt::format("`{}{}` starts no header line; did you mean `{}:`?", comment.key,
                                 comment.has_colon ? ":" : "", key.name),
                     example_of(key));
    }
  }
}

}  // namespace

void read_header(const std::vector<Comment>& comments, const Macros& macros, KernelFile& kernel) {
  std::set<int> header_lines;
  std::vector<Labelled> others;
  for (Labelled& comment : label_comments(comments)) {
    const auto key = std::ranges::find(header_keys(), std::string_view(comment.key), &HeaderKey::name);
    if (key == header_keys().end() || !comment.has_colon) {
      others.push_back(std::move(comment));
      continue;
    }
    try {
      key->read({comment.value, comment.line, macros}, kernel);
    } catch (const Error& error) {
      throw error_at(kernel.name, comment.line, error.what(), example_of(*key));
    }
    header_lines.insert(comment.line);
  }
  refuse_near_misses(others, header_lines, macros, kernel);
}

void refuse_unfinished_draft(const std::vector<Comment>& comments, const KernelFile& kernel) {
  for (const Labelled& comment : label_comments(comments)) {
    if (comment.key != "fill-in" || !comment.has_colon) continue;
    throw error_at(kernel.name, comment.line, "the draft is unfinished: " + comment.value,
                   "do what each `fill-in:` line says, and delete it");
  }
}

bool declares_kernel(const std::vector<Comment>& comments) {
  return std::ranges::any_of(label_comments(comments), [](const Labelled& comment) {
    return comment.has_colon &&
           ((comment.key == "launch" && comment.value.find("<<<") != std::string::npos) ||
            (comment.key == "op" && comment.value.find(' ') == std::string::npos));
  });
}

}  // namespace grite::kernels
