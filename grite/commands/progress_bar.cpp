#include "grite/commands/progress_bar.h"

#include <fmt/format.h>

#include <algorithm>

namespace grite {
namespace {

constexpr Duration kQuietStart{500};
constexpr Duration kBetweenFrames{100};
constexpr std::uint64_t kBarColumns = 24;

}  // namespace

ProgressBar::ProgressBar(const Context& context)
    : console_(context.console()),
      wanted_(console_.is_terminal(Channel::err) && context.env().get("TERM") != "dumb"),
      next_(std::chrono::steady_clock::now() + kQuietStart) {}

void ProgressBar::show(std::string_view stage, std::uint64_t done, std::uint64_t total) {
  if (!wanted_ || std::chrono::steady_clock::now() < next_) return;
  next_ = std::chrono::steady_clock::now() + kBetweenFrames;
  shown_ = true;
  std::string amount = fmt::to_string(done);
  if (total > 0) {
    done = std::min(done, total);
    amount = fmt::format("[{:{}}] {}%", std::string(kBarColumns * done / total, '#'), kBarColumns,
                         100 * done / total);
  }
  console_.write(Channel::err, fmt::format("\r{} {}\x1b[K", stage, amount));
}

void ProgressBar::erase() {
  if (std::exchange(shown_, false)) console_.write(Channel::err, "\r\x1b[K");
}

}  // namespace grite
