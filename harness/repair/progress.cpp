#include "harness/repair/progress.h"

#include <fmt/format.h>

#include "grite/base/error.h"
#include "grite/commands/display.h"
#include "grite/commands/page_options.h"

namespace grite::harness {

Progress::Progress(const Invocation& invocation, bool silent)
    : console_(invocation.console),
      options_(page_options(invocation, Channel::err, {})),
      live_(console_.is_terminal(Channel::err) && invocation.env.get("TERM") != "dumb"),
      silent_(silent && !console_.is_terminal(Channel::err)) {}

Duration Progress::elapsed() const {
  return std::chrono::floor<Duration>(std::chrono::steady_clock::now() - started_);
}

void Progress::say(Text text) {
  if (silent_) return;
  const auto time = std::chrono::floor<std::chrono::seconds>(elapsed());
  const auto minutes = std::chrono::floor<std::chrono::minutes>(time);
  text.insert(text.begin(),
              {fmt::format("{:3}:{:02}  ", minutes.count(), (time - minutes).count()), Style::dim});
  const std::scoped_lock lock(mutex_);
  redraw(&text);
}

void Progress::show(std::vector<std::string> lines) {
  if (!live_) return;
  const std::scoped_lock lock(mutex_);
  foot_ = std::move(lines);
  redraw(nullptr);
}

void Progress::redraw(const Text* line) {
  constexpr std::size_t kUsualWidth = 80;
  std::string text = drawn_ == 0 ? "" : fmt::format("\r\x1b[{}A\x1b[J", drawn_);
  Output output([&](std::string_view piece) { text += piece; });
  Page page(output, options_);
  if (line != nullptr) page.line(*line);
  // A line that wrapped could not be taken back.
  const std::size_t width = console_.width() == 0 ? kUsualWidth : console_.width();
  for (const std::string& row : foot_) page.line({{std::string(fit(printable(row), width - 1)), Style::dim}});
  output.flush();
  drawn_ = foot_.size();
  try {
    if (!text.empty()) console_.write(Channel::err, text);
  } catch (const Error&) {
    drawn_ = 0;
  }
}

}  // namespace grite::harness
