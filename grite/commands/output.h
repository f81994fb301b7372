#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace grite {

/// Gathers small writes into large ones. What has not been flushed when it is destroyed is dropped.
class Output {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit Output(Sink sink) : sink_(std::move(sink)) {}

  void write(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= kChunk) flush();
  }

  void flush() {
    if (!buffer_.empty()) sink_(buffer_);
    flushed_ += buffer_.size();
    buffer_.clear();
  }

  /// Takes back all that was written. False if some of it has reached the sink.
  bool rewind() {
    buffer_.clear();
    return flushed_ == 0;
  }

 private:
  static constexpr std::size_t kChunk = std::size_t{64} << 10;

  Sink sink_;
  std::string buffer_;
  std::uint64_t flushed_ = 0;
};

}  // namespace grite
