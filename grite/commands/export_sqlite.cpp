#include <nlohmann/json.hpp>

#include "grite/commands/envelope.h"
#include "grite/commands/export_formats.h"
#include "grite/commands/scratch_file.h"
#include "grite/view/database.h"

namespace grite {
namespace {

constexpr const char* kLogExportSchema = R"(
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA user_version = 1;
CREATE TABLE tasks (id TEXT PRIMARY KEY, title TEXT, body TEXT, state TEXT, status TEXT, priority INTEGER,
  parent TEXT REFERENCES tasks, holder TEXT, author TEXT, created_ts INTEGER, updated_ts INTEGER, json TEXT);
CREATE TABLE labels (task TEXT REFERENCES tasks, label TEXT, PRIMARY KEY (task, label)) WITHOUT ROWID;
CREATE TABLE blockers (task TEXT REFERENCES tasks, blocker TEXT, PRIMARY KEY (task, blocker)) WITHOUT ROWID;
CREATE TABLE events (event_id TEXT, ts INTEGER, kind TEXT, actor_id TEXT, actor_name TEXT, subject TEXT,
  after TEXT, data TEXT);
CREATE VIEW comments AS
  SELECT subject AS task, coalesce(json_extract(data, '$.author'), actor_name) AS author, min(ts) AS ts,
    json_extract(data, '$.body') AS body
  FROM events WHERE kind = 'comment' GROUP BY subject, coalesce(json_extract(data, '$.key'), event_id);
)";

void insert_task(Database& db, const Entry& entry, const Json& json) {
  const Task& task = entry.task;
  const auto text = [](const Json& value) {
    return value.is_null() ? std::nullopt : std::optional(value.get<std::string>());
  };
  const Json& claim = json.at("claim");
  db.run("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", entry.subject, task.title,
         task.body, text(json.at("state")), text(json.at("status")), task.priority, text(json.at("parent")),
         text(claim.is_null() ? claim : claim.at("actor_name")), task.author.name, task.created, task.updated,
         to_text(json));
  for (const std::string& label : task.labels)
    db.run("INSERT INTO labels VALUES (?, ?)", entry.subject, label);
  for (const Json& blocker : json.at("blocked_by"))
    db.run("INSERT INTO blockers VALUES (?, ?)", entry.subject, text(blocker));
}

}  // namespace

void write_database(const View& view, const Encoder& encoder, Output& output) {
  write_by_way_of_file(output, [&](const std::filesystem::path& path) {
    Database db(path);
    db.execute(kLogExportSchema);
    Transaction transaction(db);
    view.each_task({.which = TaskFilter::Which::all}, [&](const Entry& entry) {
      insert_task(db, entry, encoder.full_task(entry));
      return true;
    });
    view.each_event({}, [&](const Event& event) {
      const Json json = encode(event);
      db.run("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", event.id.hex(), event.ts, event.kind(),
             event.actor.id.hex(), event.actor.name, event.subject, to_text(json.at("after")),
             to_text(json.at("data")));
    });
    db.execute(
        "CREATE UNIQUE INDEX events_by_id ON events (event_id); CREATE INDEX events_by_subject ON events "
        "(subject)");
    transaction.commit();
  });
}

}  // namespace grite
