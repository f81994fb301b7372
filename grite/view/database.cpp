#include "grite/view/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/view/view.h"

namespace grite {
namespace {

constexpr int kBusyTimeoutMs = 30'000;

/// SQLite reads a null pointer as NULL, whatever the length.
const char* never_null(std::string_view bytes) {
  return bytes.empty() ? "" : bytes.data();
}

}  // namespace

void Query::Finalize::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Query::Query(Database& database, std::string_view sql) : database_(database) {
  auto slot = database.statements_.find(sql);
  if (slot == database.statements_.end()) slot = database.statements_.emplace(sql, nullptr).first;
  home_ = &slot->second;
  // The slot is empty on first use, and while an outer query runs the same statement.
  statement_ = std::move(*home_);
  if (statement_) return;
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v3(database.connection_.get(), sql.data(), static_cast<int>(sql.size()),
                                    SQLITE_PREPARE_PERSISTENT, &prepared, nullptr));
  statement_.reset(prepared);
}

Query::~Query() {
  if (!statement_) return;
  sqlite3_reset(statement_.get());
  *home_ = std::move(statement_);
}

void Query::bind(std::int64_t value) {
  database_.check(sqlite3_bind_int64(statement_.get(), ++bound_, value));
}

void Query::bind(std::string_view text) {
  database_.check(sqlite3_bind_text64(statement_.get(), ++bound_, never_null(text), text.size(),
                                      SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Query::bind(Blob blob) {
  database_.check(sqlite3_bind_blob64(statement_.get(), ++bound_, never_null(blob.bytes), blob.bytes.size(),
                                      SQLITE_TRANSIENT));
}

void Query::bind(std::nullopt_t /*none*/) {
  database_.check(sqlite3_bind_null(statement_.get(), ++bound_));
}

bool Query::next() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.check(status);
  return status == SQLITE_ROW;
}

bool Query::is_null(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

std::int64_t Query::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Query::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Query::read_exactly(int column, std::span<std::uint8_t> into) const {
  const std::string_view value = bytes(column);
  if (value.size() != into.size()) throw DamagedView("an id has the wrong length");
  std::ranges::copy(value, into.begin());
}

void Database::Disconnect::operator()(sqlite3* connection) const {
  sqlite3_close_v2(connection);
}

Database::Database(const std::string& path) : path_(path) {
  // Counting allocations takes a process-wide mutex. This fails, harmlessly, if SQLite is already running.
  [[maybe_unused]] static const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(
      path.c_str(), &connection,
      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, nullptr);
  connection_.reset(connection);
  check(status);
  sqlite3_busy_timeout(connection, kBusyTimeoutMs);
}

void Database::execute(const char* sql) {
  check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

std::int64_t Database::last_row() const {
  return sqlite3_last_insert_rowid(connection_.get());
}

bool Database::changed() const {
  return sqlite3_changes(connection_.get()) > 0;
}

void Database::roll_back() noexcept {
  if (sqlite3_get_autocommit(connection_.get()) == 0)
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

bool Database::moved() const {
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void Database::copy_from(Database& other) {
  sqlite3_backup* backup = sqlite3_backup_init(connection_.get(), "main", other.connection_.get(), "main");
  if (backup == nullptr) check(sqlite3_errcode(connection_.get()));
  const int status = sqlite3_backup_step(backup, -1);
  check(sqlite3_backup_finish(backup));
  if (status != SQLITE_DONE) check(status);
}

void Database::check(int status) const {
  if (status == SQLITE_OK) return;
  const std::string cause = sqlite3_errmsg(connection_.get());
  // The statements are fixed, so an error in one means that the schema is not ours.
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR ||
      status == SQLITE_CONSTRAINT || status == SQLITE_MISMATCH ||
      sqlite3_extended_errcode(connection_.get()) == SQLITE_IOERR_SHORT_READ) {
    throw DamagedView(cause);
  }
  throw Error(
      Exit::environment, fmt::format("cannot use {}: {}", path_, cause),
      "check the disk's free space and the folder's permissions (GRITE_DIR moves grite's files elsewhere); "
      "if they are fine, run `grite doctor --fix`");
}

}  // namespace grite
