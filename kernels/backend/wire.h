#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// What a pool and a worker say to each other. The worker starts with a socket as its standard input, for
// Requests and Replies, and a file in memory as its standard output. That holds a job's sections: the sizes
// of the buffers, the dims, the launches, the note and then each buffer.

namespace grite::kernels::wire {

constexpr std::size_t section_size(std::size_t bytes) {
  constexpr std::size_t kAlignment = 64;
  return (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

struct Request {
  std::uint64_t file_bytes, buffers, dims, launches, note_bytes, seed, work, dtype, track_races,
      keep_variables;
};

enum class Answer : std::uint8_t { ready, done, trapped, trapped_and_ended, failed, phase };

/// The `line` of a `phase`, which an interpreter may send any number of before it answers a job.
enum class Phase : std::uint8_t { running, compiling, loading };

struct Reply {
  Answer answer{};
  std::uint8_t fault = 0;
  std::int32_t line = 0;
  /// Each ends at its first zero, if it has one.
  std::array<char, 1536> message{};
  std::array<char, 256> hint{};
};

}  // namespace grite::kernels::wire
