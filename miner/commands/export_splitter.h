#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace grite::miner {

/// The JSON of one event in an export, and the line that it starts on.
struct ExportRecord {
  std::int64_t line = 0;
  std::string text;
};

/// Cuts the events out of an export as its bytes arrive: objects one after another, an array of them, or the
/// `events` of the format json, with or without an envelope. It follows only strings and brackets, so that
/// the records can be parsed on all cores. Failures throw Error (bad input) that names the line.
class ExportSplitter {
 public:
  ExportSplitter(std::string name, std::function<void(ExportRecord)> take)
      : name_(std::move(name)), take_(std::move(take)) {}

  /// The next piece of UTF-8.
  void feed(std::string_view piece);
  /// Throws if the file ends within a value.
  void finish() const;

  [[noreturn]] void refuse(std::int64_t line, std::string_view reason) const;

 private:
  /// Returns how many bytes of `rest` it took, which is at least one.
  std::size_t read_string(std::string_view rest);
  void read_structure(char byte);
  void begin_value(char bracket);
  void end_value(char bracket);

  std::string name_;
  std::function<void(ExportRecord)> take_;
  std::int64_t line_ = 1;
  /// The closing bracket of each value that is open.
  std::string open_;
  bool in_string_ = false;
  bool escaped_ = false;
  /// The start of the last string.
  std::string word_;
  /// The outermost object has shown no member yet, so it may be an event or hold them.
  bool undecided_ = false;
  /// How many values are open directly within the array of events, and within the record. 0: not in one.
  std::size_t list_depth_ = 0;
  std::size_t record_depth_ = 0;
  /// The outermost value is an object around the events, and they have not come yet.
  bool lacks_events_ = false;
  ExportRecord record_;
};

}  // namespace grite::miner
