#include <nlohmann/json.hpp>

#include "grite/commands/scratch_file.h"
#include "grite/view/database.h"
#include "miner/report/formats.h"

namespace grite::miner {
namespace {

constexpr const char* kExportSchema = R"(
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA user_version = 1;
CREATE TABLE findings (finding INTEGER PRIMARY KEY, mode TEXT, subject TEXT, title TEXT, actors TEXT, summary TEXT,
  wasted_ms INTEGER, visible_in_pull_requests INTEGER, start_ts INTEGER, end_ts INTEGER);
CREATE TABLE evidence (finding INTEGER REFERENCES findings, position INTEGER, event_id TEXT REFERENCES events (event_id),
  PRIMARY KEY (finding, position)) WITHOUT ROWID;
CREATE TABLE events (event_id TEXT, ts INTEGER, kind TEXT, actor_id TEXT REFERENCES actors, subject TEXT, detail TEXT);
CREATE TABLE claims (event_id TEXT REFERENCES events (event_id), subject TEXT, title TEXT, actor_id TEXT REFERENCES actors,
  start_ts INTEGER, end_ts INTEGER, waited_ms INTEGER, ending TEXT);
CREATE TABLE actors (actor_id TEXT PRIMARY KEY, actor_name TEXT);
CREATE TABLE metrics (actor_id TEXT REFERENCES actors, name TEXT, value NUMERIC);
)";

void insert_findings(Database& db, const Report& report) {
  const Trace& trace = report.trace;
  std::int64_t number = 0;
  for (const Finding& finding : report.analysis.findings) {
    Json actors = Json::array();
    for (const ActorIndex actor : finding.actors) actors.push_back(trace.actors[actor].id.hex());
    const TracedSubject& subject = trace.subjects[finding.subject];
    db.run("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", ++number, name_of(finding.mode),
           subject.key, subject.title, actors.dump(), finding.summary, finding.wasted.count(),
           std::int64_t{finding.visible_in_pull_requests}, finding.start, finding.end);
    std::int64_t position = 0;
    for (const StepIndex step : finding.evidence) {
      db.run("INSERT INTO evidence VALUES (?, ?, ?)", number, ++position, trace.steps[step].id.hex());
    }
  }
}

void insert_trace(Database& db, const Trace& trace) {
  for (const Actor& actor : trace.actors)
    db.run("INSERT OR IGNORE INTO actors VALUES (?, ?)", actor.id.hex(), actor.name);
  for (StepIndex i = 0; i < trace.steps.size(); ++i) {
    const Step& step = trace.steps[i];
    db.run("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", step.id.hex(), step.ts, name_of(step.kind),
           trace.actors[step.actor].id.hex(), trace.subjects[step.subject].key, detail_of(trace, i));
  }
  db.execute("CREATE UNIQUE INDEX events_by_id ON events (event_id)");
  for (const Hold& hold : trace.holds) {
    const TracedSubject& subject = trace.subjects[hold.subject];
    db.run("INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, ?)", trace.steps[hold.claim].id.hex(),
           subject.key, subject.title, trace.actors[hold.actor].id.hex(), hold.start, hold.end,
           hold.waited.count(), name_of(hold.ending));
  }
}

/// The numbers of an object, under names such as `claims` and `hold_ms.p50`.
void insert_metrics(Database& db, const std::optional<std::string>& actor, const Json& object,
                    const std::string& prefix = "") {
  for (const auto& [name, value] : object.items()) {
    if (value.is_object()) insert_metrics(db, actor, value, name + ".");
    if (value.is_number()) db.run("INSERT INTO metrics VALUES (?, ?, ?)", actor, prefix + name, value.dump());
  }
}

void fill_database(const std::string& path, const Report& report) {
  Database db(path);
  db.execute(kExportSchema);
  Transaction transaction(db);
  insert_findings(db, report);
  insert_trace(db, report.trace);
  const Json metrics = encode_metrics(report.trace, report.analysis.metrics);
  insert_metrics(db, std::nullopt, metrics);
  for (const Json& actor : metrics.at("by_actor"))
    insert_metrics(db, actor.at("actor_id").get<std::string>(), actor);
  transaction.commit();
}

}  // namespace

void write_sqlite(const Report& report, Output& output) {
  write_by_way_of_file(output, [&](const std::filesystem::path& path) { fill_database(path, report); });
}

}  // namespace grite::miner
