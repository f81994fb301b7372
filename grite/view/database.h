#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "grite/base/id.h"
#include "grite/base/time.h"

struct sqlite3;
struct sqlite3_stmt;

namespace grite {

/// Bytes that are no text.
struct Blob {
  std::string_view bytes;
};

class Database;

/// One run of a prepared statement, which goes back to its database's cache afterwards.
class Query {
 public:
  Query(Database& database, std::string_view sql);
  Query(Query&& other) noexcept = default;
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  Query& operator=(Query&&) = delete;
  ~Query();

  /// Each binds the next parameter to a copy of the value.
  void bind(std::int64_t value);
  void bind(std::string_view text);
  void bind(Blob blob);
  void bind(Timestamp time) { bind(unix_ms(time)); }
  void bind(std::nullopt_t none);
  template <class Tag, std::size_t N>
  void bind(const Id<Tag, N>& id) {
    bind(Blob{{reinterpret_cast<const char*>(id.bytes.data()), N}});
  }
  template <class T>
  void bind(const std::optional<T>& value) {
    value ? bind(*value) : bind(std::nullopt);
  }

  /// Moves to the next row. False after the last.
  bool next();

  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  /// Text or a blob, valid until `next`.
  std::string_view bytes(int column) const;
  template <class AnyId>
  AnyId id(int column) const {
    AnyId value;
    read_exactly(column, value.bytes);
    return value;
  }

 private:
  friend class Database;
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Finalize>;

  void read_exactly(int column, std::span<std::uint8_t> into) const;

  Database& database_;
  Statement* home_ = nullptr;
  Statement statement_;
  int bound_ = 0;
};

/// One SQLite connection, for one thread at a time. A corrupt file throws DamagedView; other failures, Error.
class Database {
 public:
  /// Creates the file if need be. `path` may be a URI, or empty for a temporary database.
  explicit Database(const std::string& path);

  /// Runs statements that have no parameters.
  void execute(const char* sql);

  Query query(std::string_view sql, const auto&... parameters) {
    Query query(*this, sql);
    (query.bind(parameters), ...);
    return query;
  }
  void run(std::string_view sql, const auto&... parameters) { query(sql, parameters...).next(); }

  std::int64_t last_row() const;
  /// Whether the last statement inserted, updated or deleted a row.
  bool changed() const;
  /// Undoes the open transaction, if there is one.
  void roll_back() noexcept;
  /// Whether the file was deleted or replaced since it was opened.
  bool moved() const;
  const std::string& path() const { return path_; }
  /// Replaces all that it holds.
  void copy_from(Database& other);

 private:
  friend class Query;
  struct Disconnect {
    void operator()(sqlite3* connection) const;
  };

  void check(int status) const;

  std::string path_;
  std::unique_ptr<sqlite3, Disconnect> connection_;
  std::map<std::string, Query::Statement, std::less<>> statements_;
};

/// Rolls back unless it was committed.
class Transaction {
 public:
  explicit Transaction(Database& database) : database_(database) { database_.run("BEGIN"); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { database_.roll_back(); }

  void commit() { database_.run("COMMIT"); }

 private:
  Database& database_;
};

}  // namespace grite
