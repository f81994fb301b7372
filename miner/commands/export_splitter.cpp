#include "miner/commands/export_splitter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "grite/base/error.h"

namespace grite::miner {
namespace {

constexpr std::size_t kLargestRecord = std::size_t{32} << 20;
constexpr std::size_t kDeepestNesting = 256;
constexpr std::size_t kLongestWord = 16;
/// White space, the bytes of a byte order mark, and the end mark of DOS.
constexpr std::string_view kBetweenValues = " \t\r\n\xEF\xBB\xBF\x1A";
/// What an object around the events starts with, as grite writes it or with its members sorted.
constexpr auto kWrapperMembers =
    std::to_array<std::string_view>({"format_version", "schema_version", "tasks", "events", "data"});

}  // namespace

void ExportSplitter::refuse(std::int64_t line, std::string_view reason) const {
  throw Error(Exit::bad_input, fmt::format("{}, line {}: {}", name_, line, reason),
              "--log reads the whole of what `grite export --format jsonl` or `--format json` writes");
}

void ExportSplitter::feed(std::string_view piece) {
  while (!piece.empty()) {
    if (in_string_) {
      piece.remove_prefix(read_string(piece));
    } else {
      read_structure(piece.front());
      piece.remove_prefix(1);
    }
  }
  if (record_.text.size() > kLargestRecord) refuse(record_.line, "this event does not end");
}

void ExportSplitter::finish() const {
  if (!open_.empty()) refuse(record_depth_ > 0 ? record_.line : line_, "the file is truncated here");
}

std::size_t ExportSplitter::read_string(std::string_view rest) {
  std::size_t size = 0;
  while (in_string_ && size < rest.size()) {
    const char byte = rest[size++];
    if (byte == '\n') refuse(line_, "the line is truncated");
    in_string_ = escaped_ || byte != '"';
    escaped_ = !escaped_ && byte == '\\';
  }
  if (record_depth_ > 0) record_.text += rest.substr(0, size);
  word_ += rest.substr(0, std::min(in_string_ ? size : size - 1, kLongestWord - word_.size()));
  if (!in_string_ && std::exchange(undecided_, false) && std::ranges::count(kWrapperMembers, word_) > 0) {
    record_depth_ = 0;
    lacks_events_ = true;
  }
  return size;
}

void ExportSplitter::read_structure(char byte) {
  if (byte == '{' || byte == '[') {
    begin_value(byte);
  } else if (open_.empty() && kBetweenValues.find(byte) == std::string_view::npos) {
    refuse(line_, "this is no JSON object");
  }
  if (record_depth_ > 0) record_.text += byte;
  if (byte == '}' || byte == ']') end_value(byte);
  if (byte == '\n') ++line_;
  in_string_ = byte == '"';
  if (in_string_) word_.clear();
}

void ExportSplitter::begin_value(char bracket) {
  const std::size_t outside = open_.size();
  if (outside == kDeepestNesting)
    refuse(record_depth_ > 0 ? record_.line : line_, "this is nested too deeply to be an event");
  open_ += bracket == '{' ? '}' : ']';
  if (record_depth_ > 0) return;
  if (bracket == '{' && outside == list_depth_) {
    record_ = {.line = line_};
    record_depth_ = open_.size();
    undecided_ = outside == 0;
  } else if (bracket == '[' && (outside == 0 || (lacks_events_ && outside <= 2 && word_ == "events"))) {
    list_depth_ = open_.size();
    lacks_events_ = false;
  }
}

void ExportSplitter::end_value(char bracket) {
  if (open_.back() != bracket) refuse(record_depth_ > 0 ? record_.line : line_, "this is not valid JSON");
  if (open_.size() == list_depth_) list_depth_ = 0;
  if (open_.size() == record_depth_) {
    record_depth_ = 0;
    undecided_ = false;
    take_(std::exchange(record_, {}));
  }
  open_.pop_back();
  if (open_.empty() && lacks_events_) refuse(line_, "this object has no `events`");
}

}  // namespace grite::miner
