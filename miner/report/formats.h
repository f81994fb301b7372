#pragma once

#include "grite/base/json_fwd.h"
#include "grite/commands/output.h"
#include "grite/commands/page.h"
#include "miner/report/report.h"

// The formats of a report. Their members, columns and tables are a public interface: see docs/mining.md.

namespace grite::miner {

/// The three costliest problems and what to do about each, then the metrics and the actors.
void write_text(const Report& report, Page& page);

Json encode_finding(const Trace& trace, const Finding& finding);
Json encode_metrics(const Trace& trace, const Metrics& metrics);
/// All of `data` but its `findings`, which may be too many to hold as JSON.
Json encode_summary(const Report& report);
/// `summary` with the report's `findings`, as one object.
void write_json(const Report& report, const Json& summary, Output& output);

/// One finding a row, as in RFC 4180. No cell is a formula to a spreadsheet.
void write_csv(const Report& report, Output& output);

/// The bytes of a database, which is built in the system's folder for temporary files.
void write_sqlite(const Report& report, Output& output);

/// One page that needs no other file and no network.
void write_html(const Report& report, Output& output);

}  // namespace grite::miner
