#pragma once

#include <poll.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grite::mcp {

/// Standard input and output as lines. Neither blocks, if it is served only when poll(2) says so.
class LineStreams {
 public:
  static constexpr std::size_t kLongestLine = std::size_t{1} << 20;

  /// What to wait for. While much output is unread, no input is taken.
  pollfd input() const;
  pollfd output() const;

  /// The lines that one read completes. Nothing stands for a line that is too long, which is not kept.
  std::vector<std::optional<std::string>> read();
  void queue(std::string_view line);
  /// Writes some of what is queued.
  void write();

  bool input_ended() const { return input_ended_; }
  /// The reader has gone, so what is queued is dropped.
  bool output_ended() const { return output_ended_; }
  bool has_queued() const { return !queued_.empty(); }

 private:
  std::string partial_;
  bool skipping_ = false;
  std::string queued_;
  bool input_ended_ = false;
  bool output_ended_ = false;
};

}  // namespace grite::mcp
