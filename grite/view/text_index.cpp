#include "grite/view/text_index.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/similarity.h"

namespace grite {
namespace {

/// More would hardly narrow a search further.
constexpr std::size_t kMostTrigrams = 32;
constexpr std::int64_t kRowsForAWord = 48;

/// The tokenizer would stop at a NUL.
std::string indexed_text(const Task& task) {
  std::string text = searched_text(task);
  std::ranges::replace(text, '\0', ' ');
  return text;
}

/// In double quotes nothing is FTS5 syntax.
std::string quoted_term(std::string_view text) {
  std::string term = "\"";
  for (const char c : text) term.append(c == '"' ? 2 : 1, c);
  return term + '"';
}

std::vector<std::string_view> trigrams_of(std::string_view word) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at <= word.size(); ++at) {
    if (at == word.size() || (static_cast<unsigned char>(word[at]) & 0xc0U) != 0x80U) starts.push_back(at);
  }
  std::vector<std::string_view> trigrams;
  for (std::size_t i = 0; i + 3 < starts.size(); ++i)
    trigrams.push_back(word.substr(starts[i], starts[i + 3] - starts[i]));
  return trigrams;
}

}  // namespace

std::string searched_text(const Task& task) {
  return fmt::format("{}\n{}\n{}", task.title, task.body, fmt::join(task.aliases, "\n"));
}

void index_text(Database& database, std::int64_t row, const Task* was, const Task& is) {
  const bool retitled = was == nullptr || was->title != is.title;
  if (!retitled && was->body == is.body && was->aliases == is.aliases) return;
  // The table keeps no text, so it has to be told what to forget.
  if (was != nullptr)
    database.run("INSERT INTO task_text(task_text, rowid, text) VALUES('delete', ?, ?)", row,
                 indexed_text(*was));
  database.run("INSERT INTO task_text(rowid, text) VALUES(?, ?)", row, indexed_text(is));
  if (!retitled) return;
  for (const std::int64_t word : title_words(was != nullptr ? std::string_view(was->title) : ""))
    database.run("DELETE FROM title_words WHERE word = ? AND entry = ?", word, row);
  for (const std::int64_t word : title_words(is.title))
    database.run("INSERT OR IGNORE INTO title_words VALUES(?, ?)", word, row);
}

std::string search_terms(std::span<const std::string_view> words) {
  std::set<std::string> terms;
  for (const std::string_view word : words) {
    for (const std::string_view trigram : trigrams_of(word)) {
      if (terms.size() < kMostTrigrams) terms.insert(quoted_term(trigram));
    }
  }
  return fmt::to_string(fmt::join(terms, " AND "));
}

std::set<std::int64_t> rows_with_rare_words(Database& database, std::string_view title, int percent) {
  std::vector<std::vector<std::int64_t>> by_word;
  for (const std::int64_t word : title_words(title)) {
    Query found = database.query("SELECT entry FROM title_words WHERE word = ? ORDER BY entry DESC LIMIT ?",
                                 word, kRowsForAWord);
    for (by_word.emplace_back(); found.next();) by_word.back().push_back(found.integer(0));
  }
  std::ranges::stable_sort(by_word, {}, [](const auto& rows) { return rows.size(); });
  by_word.resize(std::min(by_word.size(), by_word.size() * (100 - percent) / 100 + 1));
  std::set<std::int64_t> rows;
  for (const auto& found : by_word) rows.insert(found.begin(), found.end());
  return rows;
}

}  // namespace grite
