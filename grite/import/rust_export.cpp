#include "grite/import/rust_export.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <istream>
#include <unordered_set>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/import/rust_fold.h"

namespace grite {
namespace {

constexpr const char* kExportAgain = "write it again with the Rust grite's `export --format json`";

/// Lends a text to a parser, and knows which line that has reached.
class LineCountingBuffer : public std::streambuf {
 public:
  explicit LineCountingBuffer(std::string_view text) : counted_(text.data()) {
    char* start = const_cast<char*>(text.data());  // NOLINT(cppcoreguidelines-pro-type-const-cast)
    setg(start, start, start + text.size());
  }

  /// That of the last byte read.
  std::int64_t line() {
    for (; counted_ + 1 < gptr(); ++counted_) line_ += *counted_ == '\n' ? 1 : 0;
    return line_;
  }

 private:
  const char* counted_;
  std::int64_t line_ = 1;
};

/// Takes each issue and event as it is parsed, so that the document is never held as a whole.
class RustExportReader {
 public:
  RustExportReader(std::string_view text, Remarks& remarks) : buffer_(text), remarks_(remarks) {}

  std::vector<RustEvent> events() && {
    const SortedJson rest = parse();
    if (!rest.contains("events") || !rest.at("events").is_array())
      remarks_.refuse(1, "it has no list of `events`, so it is no export of the Rust grite", kExportAgain);
    const SortedJson::json_pointer version("/meta/schema_version");
    if (rest.contains(version) && rest.at(version) != 1)
      remarks_.refuse(1, "its `schema_version` is not 1", "a later grite may read it");
    check_whole();
    return std::move(events_);
  }

 private:
  using Step = SortedJson::parse_event_t;
  static constexpr int kDeepest = 16;

  SortedJson parse() {
    std::istream stream(&buffer_);
    try {
      return SortedJson::parse(
          stream, [this](int depth, Step step, SortedJson& value) { return keep(depth, step, value); });
    } catch (const SortedJson::exception& error) {
      remarks_.refuse(buffer_.line(), fmt::format("not valid JSON: {}", json_fault(error)), kExportAgain);
    }
  }

  bool keep(int depth, Step step, const SortedJson& value) {
    if (depth > kDeepest)
      remarks_.refuse(buffer_.line(), fmt::format("it is nested more than {} deep", kDeepest), kExportAgain);
    if (depth == 1 && step == Step::key) list_ = value;
    if (step == Step::object_start || step == Step::array_start) kept_[depth + 1] = 0;
    if (depth != 2 || (list_ != "events" && list_ != "issues") || step == Step::key)
      return keep_part(depth, step);
    if (step != Step::object_end && step != Step::array_end) start_ = buffer_.line();
    if (step == Step::object_start || step == Step::array_start) return true;
    if (list_ == "events") {
      take_event(value);
    } else if (const auto id = value.find("issue_id"); id != value.end() && id->is_string()) {
      listed_.emplace_back(start_, *id);
    }
    return false;
  }

  /// After each object the parser goes through all the values beside it, so those have to be few.
  bool keep_part(int depth, Step step) {
    constexpr int kMostBesideAnObject = 1000;
    // Deeper objects are the symbols of a file's context, which is not imported.
    constexpr int kDeepestObject = 4;
    if (step == Step::object_start && kept_[depth] > kMostBesideAnObject) {
      remarks_.refuse(buffer_.line(),
                      fmt::format("an object has over {} values beside it", kMostBesideAnObject),
                      kExportAgain);
    }
    if (step == Step::object_start && depth > kDeepestObject) return false;
    if (step == Step::object_start || step == Step::array_start || step == Step::value) ++kept_[depth];
    return true;
  }

  void take_event(const SortedJson& value) {
    try {
      events_.push_back(rust_event_in_export(value));
      events_.back().place = start_;
    } catch (const Error& error) {
      remarks_.invalid(start_, error.what());
    }
  }

  /// The list of issues has no bodies, comments or dependencies, so it cannot stand in for their events.
  void check_whole() {
    std::unordered_set<std::string> created;
    for (const RustEvent& event : events_) {
      if (event.kind == RustKind::issue_created) created.insert(event.issue.hex());
    }
    for (const auto& [line, id] : listed_) {
      if (created.contains(id)) continue;
      remarks_.invalid(line, fmt::format("the event that created issue {} is missing; export without --since",
                                         id.substr(0, 2 * sizeof(TaskId))));
    }
  }

  LineCountingBuffer buffer_;
  Remarks& remarks_;
  /// The member of the document that is being parsed, and the line on which its current element starts.
  std::string list_;
  std::int64_t start_ = 1;
  /// By depth, the values in the object or array that is being parsed.
  std::array<int, kDeepest + 2> kept_{};
  std::vector<std::pair<std::int64_t, std::string>> listed_;
  std::vector<RustEvent> events_;
};

std::vector<Record> read_rust_export(std::string_view text, Remarks& remarks) {
  if (const std::size_t marker = text.find("\n<<<<<<<"); marker != std::string_view::npos) {
    remarks.refuse(std::ranges::count(text.substr(0, marker), '\n') + 2,
                   "the file has the markers of an unresolved merge conflict", kExportAgain);
  }
  return fold_rust_events(
      RustExportReader(text, remarks).events(), remarks,
      [&](std::int64_t line, std::string cause) { remarks.invalid(line, std::move(cause)); });
}

bool looks_like_rust_export(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('{')) return false;
  text = trim(text.substr(1));
  return (text.starts_with(R"("meta")") || text.starts_with(R"("events")") ||
          text.starts_with(R"("issues")")) &&
         text.find(R"("schema_version")") != std::string_view::npos;
}

}  // namespace

constexpr Format kRustFormat{.name = kRustGrite,
                             .body_member = "body",
                             .detect = looks_like_rust_export,
                             .read = read_rust_export,
                             .restore = restore_rust_issue,
                             .extends = has_more_rust_events};

}  // namespace grite
