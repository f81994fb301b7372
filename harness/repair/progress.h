#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "grite/commands/invocation.h"
#include "grite/commands/page.h"

namespace grite::harness {

/// What a run is doing, on standard error. A stream that cannot be written is ignored. Any thread may call.
class Progress {
 public:
  /// `silent` is for --json, where standard error belongs to the envelope unless it is a terminal.
  Progress(const Invocation& invocation, bool silent);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { show({}); }

  /// A line that stays, after the time since the start.
  void say(Text text);
  /// Replaces the lines at the foot of a terminal. Elsewhere it does nothing.
  void show(std::vector<std::string> lines);

  Duration elapsed() const;

 private:
  void redraw(const Text* line);

  Console& console_;
  Page::Options options_;
  bool live_;
  bool silent_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::vector<std::string> foot_;
  std::size_t drawn_ = 0;
};

}  // namespace grite::harness
