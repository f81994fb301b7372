#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/time.h"
#include "grite/commands/output.h"

namespace grite {

enum class Style : std::uint8_t { plain, bold, dim, id, actor, good, warning, bad };

struct Span {
  std::string text;
  Style style = Style::plain;
};

using Text = std::vector<Span>;

/// Output for a person. All text passes through `printable`, so a renderer cannot forget to.
class Page {
 public:
  struct Options {
    bool colour = false;
    /// A table's last column is cut to fit. 0: no limit.
    std::size_t width = 0;
    Timestamp now;
    /// Gives a prefix that names only the task with this id. Absent: ids stay whole.
    std::function<std::string(const std::string&)> shorten;
  };

  Page(Output& output, Options options) : output_(output), options_(std::move(options)) {}

  void line(const Text& text = {});
  /// Keeps the lines of `text`, each indented.
  void paragraph(std::string_view text, std::size_t indent = 0);
  /// `label: text`, with any further lines of `text` under the first.
  void note(const Span& label, std::string_view text);
  void hint(std::string_view text) { note({"hint", Style::dim}, text); }

  /// Rows that follow each other are aligned as a table. A column that is empty throughout takes no room.
  void row(std::vector<Text> cells, std::size_t indent = 0);
  /// Writes the rows that still wait. Any other output does so too.
  void end_table();
  /// How many rows the page has had.
  std::size_t rows() const { return row_count_; }

  std::string short_id(const std::string& task) const {
    return options_.shorten ? options_.shorten(task) : task;
  }
  Timestamp now() const { return options_.now; }
  /// `5m ago`, `in 1h 12m`, or the date when that is long past.
  std::string relative(std::int64_t unix_time_ms) const;

 private:
  void put(const Text& text);
  void put_rows();
  void put_row(const std::vector<Text>& cells);

  Output& output_;
  Options options_;
  /// A long table is written in parts, and its columns only grow.
  std::vector<std::vector<Text>> waiting_;
  std::vector<std::size_t> columns_;
  std::size_t indent_ = 0;
  std::size_t row_count_ = 0;
};

/// `1 task`, `2 tasks`.
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace grite
