#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "kernels/backend/backend.h"

namespace grite::kernels {

/// Lets the cases of many threads reach a serial program in order, and none after one that has failed. Else
/// each waiting thread would sit out a deadline or a restart of its own.
class Turns {
 public:
  /// The program as case `index` sees it. Only its first run waits. If an earlier case has failed, that run
  /// is not made, and gives a trap that means nothing. Each index from 0 up to the first failure needs one.
  class Turn final : public Program {
   public:
    Turn(Turns& turns, std::size_t index) : turns_(turns), index_(index) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    /// Unless `passed` was called, the case has failed.
    ~Turn() override;

    std::optional<Trap> run(Execution& execution) override;
    /// After its run.
    void passed() { passed_ = true; }

   private:
    Turns& turns_;
    std::size_t index_;
    bool has_run_ = false;
    bool passed_ = false;
  };

  explicit Turns(Program& program) : program_(program) {}

 private:
  /// False if an earlier case has failed.
  bool await(std::size_t index);
  void advance();
  void stop_at(std::size_t index);

  Program& program_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t next_ = 0;
  std::size_t failed_ = SIZE_MAX;
};

}  // namespace grite::kernels
