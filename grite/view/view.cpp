#include "grite/view/view.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "grite/base/error.h"
#include "grite/base/similarity.h"
#include "grite/base/text.h"
#include "grite/view/archive.h"
#include "grite/view/schema.h"
#include "grite/view/text_index.h"

namespace grite {
namespace {

/// It repeats the terms of the partial index, and takes the time.
constexpr std::string_view kFromReady =
    "FROM entries INDEXED BY ready_tasks WHERE task IS NOT NULL AND hindrance = 0 AND phase < 2 AND "
    "held_until <= ?";
constexpr std::string_view kOldestFirst = " ORDER BY rank, created, task";

/// Appends a test of the labels to `head`, and binds them after `parameters`. SQLite allows an expression
/// only 1,000 terms, so the labels after the first are one list.
Query labelled(Database& db, std::string head, std::string_view tail, const std::vector<std::string>& labels,
               const auto&... parameters) {
  const std::set<std::string_view> distinct(labels.begin(), labels.end());
  if (!distinct.empty())
    head += " AND EXISTS(SELECT 1 FROM labels WHERE labels.task = entries.task AND label = ?)";
  if (const std::ptrdiff_t others = std::ssize(distinct) - 1; others > 0) {
    head += fmt::format(
        " AND (SELECT count(*) FROM labels WHERE labels.task = entries.task AND +label IN ({})) = {}",
        fmt::join(std::vector<char>(others, '?'), ","), others);
  }
  Query query = db.query(head.append(tail), parameters...);
  for (const std::string_view label : distinct) query.bind(label);
  return query;
}

std::vector<TaskId> task_ids(Query rows) {
  std::vector<TaskId> tasks;
  while (rows.next()) tasks.push_back(rows.id<TaskId>(0));
  return tasks;
}

bool mentions(const Task& task, const std::vector<std::string_view>& words) {
  if (words.empty()) return true;
  const std::string text = ascii_lower(searched_text(task));
  return std::ranges::all_of(words,
                             [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

}  // namespace

bool View::visit_entries(Query& rows, const EntryVisitor& visit) const {
  while (rows.next()) {
    Entry entry = unarchive(rows.bytes(0));
    const std::int64_t bits = rows.integer(1);
    entry.relations = {(bits & kOpenChildBit) != 0, (bits & kBlockedBit) != 0, (bits & kDeferredBit) != 0};
    const auto note_if_unknown = [&](const TaskId& other) {
      if (!db_.query("SELECT 1 FROM entries WHERE subject = ? AND task IS NOT NULL", other.hex()).next()) {
        entry.relations.unknown.push_back(other);
      }
    };
    std::ranges::for_each(entry.task.blocked_by, note_if_unknown);
    if (entry.task.parent) note_if_unknown(*entry.task.parent);
    if (!visit(entry)) return false;
  }
  return true;
}

std::optional<Entry> View::entry(const Subject& subject) const {
  std::optional<Entry> found;
  Query row = db_.query("SELECT state, hindrance FROM entries WHERE subject = ?", subject);
  visit_entries(row, [&](const Entry& entry) {
    found = entry;
    return false;
  });
  return found;
}

void View::each_ready(const ReadyQuery& query, const EntryVisitor& visit) const {
  const std::string select = fmt::format("SELECT state, hindrance {}", kFromReady);
  if (!query.spread) {
    Query rows = labelled(db_, select, kOldestFirst, query.labels, query.now);
    visit_entries(rows, visit);
    return;
  }
  // The start is uniform among tasks. The first id after a random point is not: the gaps that claims leave
  // grow together, until all clones land on the same few tasks.
  for (std::int64_t rank = 0; rank < 2 * kLastRanks; ++rank) {
    Query window = labelled(db_, fmt::format("SELECT count(*) FROM (SELECT 1 {} AND rank = ?", kFromReady),
                            " LIMIT 1024)", query.labels, query.now, rank);
    window.next();
    if (window.integer(0) == 0) continue;
    for (const std::string_view part : {" LIMIT -1 OFFSET ?", " LIMIT ?"}) {
      Query rows = labelled(db_, select + " AND rank = ?", fmt::format("{}{}", kOldestFirst, part),
                            query.labels, query.now, rank);
      rows.bind(static_cast<std::int64_t>(*query.spread % window.integer(0)));
      if (!visit_entries(rows, visit)) return;
    }
  }
}

void View::each_claimed(const EntryVisitor& visit) const {
  Query rows = db_.query("SELECT state, hindrance FROM entries WHERE seen IS NOT NULL ORDER BY seen");
  visit_entries(rows, visit);
}

void View::each_unsettled(const EntryVisitor& visit) const {
  Query rows = db_.query("SELECT state, hindrance FROM entries WHERE unsettled = 1");
  visit_entries(rows, visit);
}

void View::each_task(const TaskFilter& filter, const EntryVisitor& visit) const {
  const std::string search = ascii_lower(filter.search);
  const std::vector<std::string_view> words = split(search, ' ');
  std::int64_t left = filter.limit.value_or(INT64_MAX);
  const EntryVisitor matching = [&](const Entry& entry) {
    return !mentions(entry.task, words) || (visit(entry) && --left > 0);
  };
  if (left <= 0 || (filter.ready_at && filter.which == TaskFilter::Which::closed)) return;

  const std::string terms = search_terms(words);
  const std::string_view found = " AND no IN (SELECT rowid FROM task_text WHERE task_text MATCH ?)";
  const auto list = [&](const std::string& select, std::string_view order, const auto&... parameters) {
    Query rows = terms.empty() ? labelled(db_, select, order, filter.labels, parameters...)
                               : labelled(db_, fmt::format("{}{}", select, found), order, filter.labels,
                                          parameters..., terms);
    visit_entries(rows, matching);
  };
  if (filter.ready_at)
    return list(fmt::format("SELECT state, hindrance {}", kFromReady), kOldestFirst, *filter.ready_at);
  const std::string_view which = filter.which == TaskFilter::Which::open     ? " AND closed = 0"
                                 : filter.which == TaskFilter::Which::closed ? " AND closed = 1"
                                                                             : "";
  // The planner would rather walk all tasks in order than sort the few that were found.
  list(fmt::format("SELECT state, hindrance FROM entries{} WHERE task IS NOT NULL{}",
                   terms.empty() ? "" : " NOT INDEXED", which),
       " ORDER BY priority, created, task");
}

std::vector<Entry> View::titled_like(std::string_view title, int percent) const {
  std::vector<Entry> alike;
  for (const std::int64_t row : rows_with_rare_words(db_, title, percent)) {
    Query found = db_.query("SELECT state, hindrance FROM entries WHERE no = ?", row);
    visit_entries(found, [&](const Entry& entry) {
      if (title_similarity(title, entry.task.title) >= percent) alike.push_back(entry);
      return true;
    });
  }
  std::ranges::stable_sort(alike, std::greater(),
                           [&](const Entry& entry) { return title_similarity(title, entry.task.title); });
  return alike;
}

std::vector<TaskId> View::children(const TaskId& task) const {
  return task_ids(db_.query("SELECT task FROM entries WHERE parent = ? ORDER BY created, task", task));
}

std::vector<TaskId> View::dependents(const TaskId& task) const {
  return task_ids(db_.query("SELECT task FROM blockers WHERE blocker = ?", task));
}

TaskId View::resolve(std::string_view name) const {
  if (trim(name).empty())
    throw Error(Exit::bad_input, "the task's id is empty", "`grite task list` shows the ids");
  constexpr std::int64_t kShown = 6;
  std::vector<TaskId> matches =
      task_ids(db_.query("SELECT task FROM aliases WHERE alias = ? LIMIT ?", name, kShown));
  if (matches.empty()) {
    matches = task_ids(db_.query(
        "SELECT task FROM entries WHERE subject >= ?1 AND subject < ?1 || 'g' AND task IS NOT NULL LIMIT ?2",
        ascii_lower(name), kShown));
  }
  if (matches.size() == 1) return matches.front();
  if (matches.empty()) {
    throw Error(Exit::not_found, fmt::format("there is no task {}", to_utf8(name.substr(0, limits::kName))),
                "`grite task list --state all` shows them all");
  }
  std::vector<std::string> ids;
  ids.reserve(matches.size());
  for (const TaskId& match : matches)
    ids.push_back(match.hex().substr(0, std::max<std::size_t>(8, name.size() + 4)));
  throw Error(Exit::bad_input,
              fmt::format("{} is ambiguous: it matches {}{}", name, fmt::join(ids, ", "),
                          std::ssize(ids) == kShown ? " and maybe more" : ""),
              "give more of the id");
}

Counts View::counts(Timestamp now, const std::vector<std::string>& labels) const {
  Counts counts;
  Query closed =
      labelled(db_, "SELECT count(*) FROM entries WHERE task IS NOT NULL AND closed = 1", "", labels);
  closed.next();
  counts.closed = closed.integer(0);
  Query open =
      labelled(db_, "SELECT phase, held_until, hindrance FROM entries WHERE task IS NOT NULL AND closed = 0",
               "", labels);
  while (open.next()) {
    ++counts.open;
    const std::int64_t hindrance = open.integer(2);
    if (open.integer(0) == phase_column(Phase::submitted)) {
      ++counts.submitted;
    } else if (open.integer(1) > unix_ms(now)) {
      ++counts.held;
    } else if ((hindrance & kDeferredBit) != 0) {
      ++counts.deferred;
    } else {
      ++(hindrance != 0 ? counts.blocked : counts.ready);
    }
  }
  return counts;
}

}  // namespace grite
