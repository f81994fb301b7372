#include "grite/remote/http_trace.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <ctime>

#include "grite/base/text.h"
#include "grite/os/file.h"

namespace grite {

HttpTrace::HttpTrace(Environment& env) {
  if (env.find("GIT_TRACE_CURL")) return;
  // Not getpid: this /proc may count in another namespace.
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self", error);
  if (error) return;
  file_.reset(::memfd_create("http-trace", MFD_CLOEXEC));
  if (!file_) return;
  env.set("GIT_TRACE_CURL", fmt::format("/proc/{}/fd/{}", self.native(), file_.get()));
  env.set("GIT_TRACE_CURL_NO_DATA", "1");
  env.set("GIT_TRACE_REDACT", "0");
}

std::vector<std::string> HttpTrace::headers(std::string_view name) const {
  constexpr std::string_view kMark = " header: ";
  if (!file_) return {};
  ::lseek(file_.get(), 0, SEEK_SET);
  const std::string trace = read_all(file_.get(), "git's HTTP trace");
  std::vector<std::string> found;
  for (const std::string_view line : split(trace, '\n')) {
    const std::size_t mark = line.find(kMark);
    if (mark == std::string_view::npos) continue;
    const std::string_view header = line.substr(mark + kMark.size());
    if (ascii_lower(header.substr(0, header.find(':'))) == name) found.emplace_back(header);
  }
  return found;
}

std::vector<std::string> HttpTrace::authorizations() const {
  std::vector<std::string> sent = headers("authorization");
  std::ranges::move(headers("proxy-authorization"), std::back_inserter(sent));
  return sent;
}

std::optional<Duration> HttpTrace::retry_after(Timestamp now) const {
  const std::vector<std::string> all = headers("retry-after");
  if (all.empty()) return std::nullopt;
  const std::string value(trim(std::string_view(all.back()).substr(all.back().find(':') + 1)));
  if (std::tm date{}; ::strptime(value.c_str(), "%a, %d %b %Y %T GMT", &date) != nullptr)
    return Timestamp{std::chrono::seconds{::timegm(&date)}} - now;
  std::uint32_t seconds = 0;
  if (std::from_chars(value.data(), value.data() + value.size(), seconds).ec != std::errc())
    return std::nullopt;
  return std::chrono::seconds{seconds};
}

}  // namespace grite
