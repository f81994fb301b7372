#include "grite/view/schema.h"

#include <fmt/format.h>

#include <filesystem>

#include "grite/view/view.h"

namespace grite {
namespace {

/// Raise it with any change to the tables, to the archive of an Entry, or to what the fold makes of an event.
constexpr std::int64_t kViewLayout = 2;

constexpr const char* kViewTables = R"sql(
CREATE TABLE summary(head BLOB, digest BLOB NOT NULL);
INSERT INTO summary VALUES(NULL, zeroblob(32));

-- `line` is the stand-in of a redacted event, so no reader can come by its text.
CREATE TABLE events(
  seq INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE, entry INTEGER NOT NULL, depth INTEGER NOT NULL,
  ts INTEGER NOT NULL, kind TEXT NOT NULL, actor BLOB NOT NULL, request BLOB, line TEXT NOT NULL);
CREATE INDEX events_by_entry ON events(entry);
CREATE INDEX events_by_time ON events(ts);
CREATE INDEX events_by_actor ON events(actor);
CREATE INDEX redactions ON events(entry) WHERE kind = 'redact';
CREATE TABLE actors(name TEXT, actor BLOB, PRIMARY KEY(name, actor)) WITHOUT ROWID;

CREATE TABLE set_aside(hash BLOB PRIMARY KEY, found_in BLOB NOT NULL, reason TEXT NOT NULL) WITHOUT ROWID;

-- `state` is the archived Entry; the columns before it are what queries select by.
CREATE TABLE entries(
  no INTEGER PRIMARY KEY, subject TEXT NOT NULL UNIQUE,
  task BLOB, priority INTEGER, rank INTEGER, created INTEGER, parent BLOB, deferred INTEGER,
  phase INTEGER, closed INTEGER, held_until INTEGER, seen INTEGER, unsettled INTEGER,
  hindrance INTEGER NOT NULL DEFAULT 0, shadow INTEGER NOT NULL DEFAULT 0, state BLOB);
CREATE INDEX ready_tasks ON entries(rank, created, task, held_until)
  WHERE task IS NOT NULL AND hindrance = 0 AND phase < 2;
CREATE INDEX tasks_by_priority ON entries(closed, priority, created, task) WHERE task IS NOT NULL;
CREATE INDEX tasks_by_parent ON entries(parent, closed) WHERE parent IS NOT NULL;
CREATE INDEX claimed_entries ON entries(seen) WHERE seen IS NOT NULL;
CREATE INDEX unsettled_entries ON entries(unsettled) WHERE unsettled = 1;

CREATE TABLE blockers(task BLOB, blocker BLOB, PRIMARY KEY(task, blocker)) WITHOUT ROWID;
CREATE INDEX dependents ON blockers(blocker);
CREATE TABLE labels(task BLOB, label TEXT, PRIMARY KEY(task, label)) WITHOUT ROWID;
CREATE TABLE aliases(alias TEXT, task BLOB, PRIMARY KEY(alias, task)) WITHOUT ROWID;

-- Both are by `entries.no`; see text_index.h.
CREATE VIRTUAL TABLE task_text USING fts5(text, content='', tokenize=trigram, detail=none, columnsize=0);
CREATE TABLE title_words(word INTEGER, entry INTEGER, PRIMARY KEY(word, entry)) WITHOUT ROWID;
)sql";

constexpr const char* kInMemory = ":memory:";

/// It makes no file, so it works where none can be made.
std::string read_only_uri(const std::string& path) {
  std::string uri = "file:";
  for (const unsigned char c : path) uri += fmt::format("%{:02x}", c);
  std::error_code missing;
  const bool has_log = std::filesystem::file_size(path + "-wal", missing) > 0 && !missing;
  return uri + (has_log ? "?mode=ro" : "?mode=ro&immutable=1");
}

std::int64_t layout_of(Database& database) {
  Query version = database.query("PRAGMA user_version");
  version.next();
  return version.integer(0);
}

}  // namespace

bool is_view_file(const std::string& path) {
  return !path.empty() && path != kInMemory && !path.starts_with("file:");
}

std::unique_ptr<Database> open_view(const std::string& path) {
  // The write-ahead log of a deleted view must not be replayed into a new one.
  if (is_view_file(path) && !std::filesystem::exists(path)) delete_view(path);
  auto database = std::make_unique<Database>(path);
  // A power cut may then cost the last transactions, which the log restores, but cannot corrupt the file.
  database->execute(
      "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216; PRAGMA secure_delete = OFF");
  const std::int64_t layout = layout_of(*database);
  if (layout == kViewLayout) return database;
  if (layout != 0) throw DamagedView("another release made it");
  database->execute("PRAGMA journal_mode = WAL");
  Transaction transaction(*database);
  database->execute(kViewTables);
  database->execute(fmt::format("PRAGMA user_version = {}", kViewLayout).c_str());
  transaction.commit();
  return database;
}

std::unique_ptr<Database> inspect_view(const std::string& path) {
  return std::make_unique<Database>(read_only_uri(path));
}

std::unique_ptr<Database> copy_view_to_memory(const std::string& path) {
  try {
    auto copy = std::make_unique<Database>(kInMemory);
    copy->copy_from(*inspect_view(path));
    return layout_of(*copy) == kViewLayout ? std::move(copy) : open_view(kInMemory);
  } catch (const std::runtime_error&) {
    return open_view(kInMemory);
  }
}

std::string retired_view(const std::string& path) {
  return path + ".old";
}

void retire_view(const std::string& path) {
  if (!is_view_file(path)) return;
  const std::string old = retired_view(path);
  std::error_code ignored;
  // One that is there already was never built again, so it holds more.
  if (!std::filesystem::exists(old, ignored)) {
    delete_view(old);
    for (const char* suffix : {"", "-wal"}) std::filesystem::rename(path + suffix, old + suffix, ignored);
  }
  delete_view(path);
}

void delete_view(const std::string& path) {
  if (!is_view_file(path)) return;
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
    std::error_code ignored;
    std::filesystem::remove(path + suffix, ignored);
  }
}

}  // namespace grite
