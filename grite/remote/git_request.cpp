#include "grite/remote/git_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <random>
#include <thread>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "grite/remote/credential_mask.h"
#include "grite/remote/git_failure.h"
#include "grite/remote/http_trace.h"
#include "grite/remote/remote_url.h"

namespace grite {
namespace {

constexpr int kTriesWhileBusy = 4;
constexpr Duration kFirstPause{250};
/// Bounds the harm of a wrong header or a wrong clock.
constexpr Duration kLongestPause = std::chrono::minutes{10};

/// Not the world's clock, which may be skewed for one process alone.
Timestamp wall_clock() {
  return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
}

/// So that the clones that were turned away together do not come back together.
Duration jitter_up_to(Duration most) {
  std::random_device random;
  return Duration{std::uniform_int_distribution<Duration::rep>(0, most.count())(random)};
}

/// Until when a clone leaves one URL alone. Losing it costs a request.
class Pause {
 public:
  Pause(const Repository& repository, const UrlParts& url)
      : file_(repository.grite_dir / "remote.pause"),
        label_(fmt::format(" {:x}\n", std::hash<std::string>()(fmt::format("{}/{}", url.host, url.path)))) {}

  Duration left() const {
    const std::string text = read_file_if_exists(file_).value_or("");
    std::int64_t until = 0;
    if (text.ends_with(label_)) std::from_chars(text.data(), text.data() + text.size(), until);
    const std::int64_t now = unix_ms(wall_clock());
    return Duration{until > now && until <= now + kLongestPause.count() ? until - now : 0};
  }

  void extend(Duration length) const {
    const Timestamp until = wall_clock() + std::min(length, kLongestPause);
    replace_file(file_, std::to_string(unix_ms(until)) + label_);
  }

 private:
  std::filesystem::path file_;
  std::string label_;
};

CredentialMask mask_of(const Settings& settings, const Environment& env, const std::string& url,
                       const HttpTrace& trace) {
  CredentialMask mask;
  mask.add_url(url);
  for (const auto& [key, value] : settings.git_config()) {
    if (key.ends_with(".extraheader")) mask.add_header(value);
    if (key.ends_with(".proxy")) mask.add_url(value);
  }
  for (const char* name : {"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})
    mask.add_url(env.get(name));
  for (const std::string& header : trace.authorizations()) mask.add_header(header);
  return mask;
}

/// Of standard output only the reason for a refused ref is the server's; the rest must stay as it is.
void hide_credentials(ProcessResult& result, const CredentialMask& mask) {
  result.err = mask(result.err);
  std::string out;
  for (const std::string_view line : split(result.out, '\n')) {
    const std::size_t reason = line.starts_with("!\t") ? line.find(" (") : std::string_view::npos;
    out.append(line.substr(0, reason));
    if (reason != std::string_view::npos) out += mask(line.substr(reason));
    out += '\n';
  }
  result.out = std::move(out);
}

}  // namespace

GitAnswer ask_remote(const Repository& repository, const Settings& settings, const Environment& env,
                     const GitRequest& request) {
  const RemoteChoice& remote = settings.remote().value();  // NOLINT(bugprone-unchecked-optional-access)
  const std::string url = url_of(settings, request.side);
  ProcessSpec spec = connection_spec(repository, settings, env, url, request.args);
  spec.timeout = request.timeout;
  if (!request.git_dir.empty()) spec.env.set("GIT_DIR", request.git_dir.native());

  const Pause pause(repository, split_url(url));
  ProcessResult result{.status = 1};
  Duration patience = spec.timeout.value_or(settings.timeout());
  for (int tries = 0;; ++tries) {
    const Duration wait = pause.left();
    if (wait > patience || tries == kTriesWhileBusy) return {result, explain_busy(result, remote, wait)};
    std::this_thread::sleep_for(wait);
    patience -= wait;

    ProcessSpec traced = spec;
    const HttpTrace trace(traced.env);
    result = run_process(traced);
    if (result.ok()) return {std::move(result)};
    const bool busy = says_busy(result);
    hide_credentials(result, mask_of(settings, spec.env, url, trace));
    if (!busy) return {std::move(result)};
    const Duration least = kFirstPause * (1 << tries);
    pause.extend(std::max(least, trace.retry_after(wall_clock()).value_or(least)) + jitter_up_to(least));
  }
}

}  // namespace grite
