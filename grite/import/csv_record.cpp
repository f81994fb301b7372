#include "grite/import/csv_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "grite/base/text.h"
#include "grite/import/json_passages.h"
#include "grite/import/spelling.h"

namespace grite {
namespace {

bool holds_dates(ColumnRole role) {
  return role >= ColumnRole::created && role <= ColumnRole::canceled;
}

/// What a sheet puts in a cell for which it has no value.
bool stands_for_nothing(std::string_view cell) {
  return cell.size() <= 4 && is_listed(ascii_lower(cell), "- -- – — n/a #n/a na null none nan nat");
}

std::optional<bool> tick_in(std::string_view cell) {
  const std::string word = ascii_lower(cell);
  if (is_listed(word, "x yes y true 1 1.0 done [x] ✓ ✔ ✔️ ✅ ☑ 100%")) return true;
  if (is_listed(word, "no n false 0 0.0 [] ☐ 0%") || word == "[ ]") return false;
  return std::nullopt;
}

/// Jira writes a comment as `TIME;AUTHOR;TEXT`.
std::string_view time_of_comment(std::string_view cell) {
  const std::size_t end = cell.find(';');
  return end != std::string_view::npos && cell.find(';', end + 1) != std::string_view::npos
             ? cell.substr(0, end)
             : "";
}

}  // namespace

class CsvSheet::RowReader {
 public:
  RowReader(const CsvSheet& sheet, const CsvRow& row) : sheet_(sheet), record_(read_.record) {
    record_ = {.line = row.line,
               .origin = {.format = std::string(kCsv)},
               .author = std::string(kCsv),
               .dated = false,
               .unsaid = sheet.unsaid_};
    for (const CsvCell& cell : row.cells) {
      if (cell.column >= sheet.columns_.size()) {
        fail(fmt::format("{} is beyond the header's {} columns; quote a cell that holds the delimiter",
                         quoted_value(cell.text), sheet.columns_.size()));
      } else if (!is_utf8(cell.text) || cell.text.find('\0') != std::string::npos) {
        fail(fmt::format("{} is not valid text; save the file as UTF-8", quoted_value(cell.text)));
      } else {
        read_cell(sheet.columns_[cell.column], cell);
      }
    }
    if (record_.title.empty())
      fail(fmt::format("the row that starts with {} has no title", quoted_value(row.cells.front().text)));
    read_state();
    record_.origin.record = other_.dump();
  }

  /// The first reason why the row cannot be used, if there is one.
  const std::string& fault() const { return fault_; }
  CsvRecord take() { return std::move(read_); }

 private:
  void fail(std::string reason) {
    if (fault_.empty()) fault_ = std::move(reason);
  }

  void fail(const CsvColumn& column, std::string_view text, std::string_view expected) {
    fail(fmt::format("the column {} has {}, but must have {}", quoted_value(column.name), quoted_value(text),
                     expected));
  }

  void read_cell(const CsvColumn& column, const CsvCell& cell) {
    using enum ColumnRole;
    const std::string& text = cell.text;
    if (column.role != title && column.role != body && column.role != other && stands_for_nothing(text))
      return;
    switch (column.role) {
      case title:
        record_.title = on_one_line(text);
        break;
      case id:
        record_.origin.id = sheet_.id_of(text);
        break;
      case number:
        read_.number = text;
        break;
      case body:
        record_.body = text;
        break;
      case priority:
        read_priority(column, text);
        break;
      case status:
        status_ = on_one_line(text);
        break;
      case category:
        category_ = progress_named(text);
        break;
      case resolution:
        resolution_ = keyword_of(text) == "unresolved" ? "" : on_one_line(text);
        break;
      case author:
        record_.author = on_one_line(text);
        break;
      case ticked:
      case created:
      case updated:
      case closed:
      case canceled:
        read_time(column, cell);
        break;
      case labels:
        std::ranges::move(listed_in_cell(text), std::back_inserter(record_.labels));
        break;
      case assignees:
        read_assignees(text);
        break;
      case comment:
        read_comment(cell);
        break;
      case parent:
      case epic:
      case blocked_by:
      case blocks:
      case link:
        read_.relations.push_back({&column, text});
        break;
      case other:
        keep(column.name, text);
        break;
    }
  }

  void read_priority(const CsvColumn& column, std::string_view text) {
    const std::optional<int> priority = priority_named(text);
    if (!priority) fail(column, text, "0 to 4, P0 to P4, or Highest, Urgent, High, Medium, Low or Lowest");
    record_.priority = priority.value_or(record_.priority);
  }

  /// A column such as `Completed` has dates in one sheet and ticks in another.
  void read_time(const CsvColumn& column, const CsvCell& cell) {
    const bool ends = column.role != ColumnRole::created && column.role != ColumnRole::updated;
    const std::optional<bool> tick = ends ? tick_in(cell.text) : std::nullopt;
    const std::optional<Timestamp> time = sheet_.dates_.read(cell.column, record_.line, cell.text);
    if (!tick && !time) {
      fail(column, cell.text,
           ends ? "yes, no or a date such as 2026-01-31" : "a date since 1970, such as 2026-01-31");
    } else if (column.role == ColumnRole::created) {
      record_.created = *time;
    } else if (column.role == ColumnRole::updated) {
      record_.origin.updated = *time;
      record_.dated = true;
    } else if (tick.value_or(true)) {
      ended_ = column.role == ColumnRole::canceled ? Progress::dropped : Progress::done;
      ended_at_ = std::max(ended_at_, time);
      ticked_ |= tick.has_value();
    }
  }

  void read_assignees(const std::string& text) {
    if (keyword_of(text) == "unassigned") return;
    // A tracker's issue has one assignee, who may be `Surname, Name`.
    if (sheet_.tracker_keys_) return record_.assignees.push_back(on_one_line(text));
    std::ranges::move(listed_in_cell(text), std::back_inserter(record_.assignees));
  }

  void read_comment(const CsvCell& cell) {
    std::string_view text = cell.text;
    RecordComment comment{.author = std::string(kCsv)};
    const std::string_view time = time_of_comment(text);
    if (const auto written = sheet_.dates_.read(cell.column, record_.line, time)) {
      const std::size_t end = text.find(';', time.size() + 1);
      const std::string_view author = trim(text.substr(time.size() + 1, end - time.size() - 1));
      comment = {std::string(author.empty() ? kCsv : author), *written};
      text.remove_prefix(end + 1);
    }
    comment.body = trim(text);
    if (!comment.body.empty()) record_.comments.push_back(std::move(comment));
  }

  void keep(const std::string& name, const std::string& text) {
    SortedJson& kept = other_[name];
    if (kept.is_string()) kept = SortedJson::array({kept});
    if (kept.is_array()) return kept.push_back(text);
    kept = text;
  }

  void read_state() {
    std::optional<Progress> progress = category_ ? category_ : progress_named(status_);
    if (const auto tick = tick_in(status_); !progress && tick)
      progress = *tick ? Progress::done : Progress::open;
    // A reopened issue can keep the date on which it was resolved, so a date counts only for want of a
    // status.
    if (!progress || ticked_) progress = ended_;
    if (!progress && !resolution_.empty()) progress = Progress::done;
    if (!progress) record_.custom_status = status_;
    if (record_.created == Timestamp{}) record_.created = record_.origin.updated;
    if (!record_.dated) record_.origin.updated = record_.created;
    record_.deferred = progress == Progress::under_way || !record_.custom_status.empty();
    record_.under_way = progress == Progress::under_way &&
                        !is_listed(keyword_of(status_), "blocked onhold waiting paused deferred triage");
    if (record_.deferred && !status_.empty()) other_["Status"] = status_;
    if (progress < Progress::done) return;
    std::string reason = resolution_;
    if (progress_named(reason.empty() ? status_ : reason) == Progress::done)
      reason.clear();
    else if (reason.empty() && !tick_in(status_) && !ticked_)
      reason = status_;
    if (reason.empty() && progress == Progress::dropped) reason = "canceled";
    record_.closed = {std::string(kCsv), ended_at_.value_or(record_.origin.updated), ascii_lower(reason)};
  }

  const CsvSheet& sheet_;
  CsvRecord read_;
  Record& record_;
  std::string fault_;
  SortedJson other_ = SortedJson::object();
  std::string status_;
  std::string resolution_;
  std::optional<Progress> category_;
  std::optional<Progress> ended_;
  std::optional<Timestamp> ended_at_;
  bool ticked_ = false;
};

CsvSheet::CsvSheet(std::vector<CsvColumn> columns, const std::vector<CsvRow>& rows, const Remarks& remarks)
    : columns_(std::move(columns)), tracker_keys_(has_tracker_keys(columns_)), dates_(remarks) {
  for (const CsvRow& row : rows) {
    for (const auto& [column, text] : row.cells) {
      const ColumnRole role = column < columns_.size() ? columns_[column].role : ColumnRole::title;
      // A column of due dates means nothing to grite, but it tells the order as well as any.
      if (holds_dates(role) || role == ColumnRole::ticked || role == ColumnRole::other)
        dates_.observe(column, row.line, text);
      if (role == ColumnRole::comment) dates_.observe(column, row.line, time_of_comment(text));
    }
  }
  const auto unsaid_without = [&](std::string_view part, std::initializer_list<ColumnRole> roles) {
    if (std::ranges::find_first_of(columns_, roles, {}, &CsvColumn::role) == columns_.end())
      unsaid_.push_back(part);
  };
  using enum ColumnRole;
  unsaid_without("body", {body});
  unsaid_without("priority", {priority});
  unsaid_without("labels", {labels});
  unsaid_without("assignees", {assignees});
  unsaid_without("parent", {parent, epic});
  unsaid_without("blockers", {blocked_by, blocks});
  unsaid_without("links", {link, blocks});
  unsaid_without("deferral", {status, category});
  unsaid_without("state", {status, category, resolution, ticked, closed, canceled});
}

std::string CsvSheet::id_of(std::string_view cell) const {
  if (cell.starts_with('#') && cell.size() > 1) cell.remove_prefix(1);
  // A spreadsheet drops the zeros before a number, and a data frame adds one after it.
  if (const std::string number = whole_number_in(cell); !number.empty() && !TaskId::parse(cell))
    return "#" + number;
  const bool global = (tracker_keys_ && !is_digits(cell)) || TaskId::parse(cell);
  return (global ? "" : "#") + on_one_line(cell);
}

std::optional<CsvRecord> CsvSheet::record_of(const CsvRow& row, Remarks& remarks) const {
  RowReader reader(*this, row);
  if (reader.fault().empty()) return reader.take();
  remarks.invalid(row.line, reader.fault());
  return std::nullopt;
}

std::vector<std::string> listed_in_cell(std::string cell) {
  std::ranges::replace_if(
      cell, [](char byte) { return byte == ';' || byte == '\n'; }, ',');
  std::vector<std::string> names;
  for (const std::string_view name : split(cell, ',')) {
    if (!trim(name).empty()) names.push_back(on_one_line(name));
  }
  return names;
}

}  // namespace grite
