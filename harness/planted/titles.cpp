#include "harness/planted/titles.h"

#include <fmt/format.h>

#include <stdexcept>

namespace grite::harness::planted {
namespace {

constexpr std::size_t kChoices = 17;
constexpr const char* kVocabulary[6][kChoices] = {
    {"Fix", "Remove", "Document", "Test", "Profile", "Rewrite", "Trace", "Audit", "Simplify", "Shrink",
     "Guard", "Measure", "Rename", "Split", "Inline", "Explain", "Replace"},
    {"stale", "slow", "flaky", "hidden", "unused", "legacy", "nested", "global", "partial", "empty", "broken",
     "silent", "lazy", "shared", "huge", "unsafe", "early"},
    {"cache", "timeout", "buffer", "cursor", "header", "token", "counter", "socket", "warning", "lookup",
     "callback", "checksum", "pointer", "thread", "schema", "fallback", "flag"},
    {"billing", "search", "upload", "login", "report", "backup", "email", "payment", "image", "calendar",
     "invoice", "sensor", "chat", "video", "map", "audio", "export"},
    {"parser", "client", "server", "worker", "router", "driver", "plugin", "queue", "daemon", "console",
     "library", "gateway", "scheduler", "editor", "installer", "viewer", "bridge"},
    {"Linux", "Windows", "Android", "Debian", "Fedora", "Alpine", "Solaris", "Ubuntu", "Firefox", "Safari",
     "Chrome", "Docker", "tablets", "phones", "laptops", "watches", "kiosks"}};

}  // namespace

std::string Title::text() const {
  return fmt::format("{} the {} {} in the {} {} on {}", words[0], words[1], words[2], words[3], words[4],
                     words[5]);
}

Title Titles::next() {
  if (given_++ == kCount) throw std::length_error("no title is left");
  constexpr std::size_t kStride = 1009;
  next_ = (next_ % kCount + kStride) % kCount;
  // The number's digits are a quadratic modulo a prime, and two of those agree in at most two places.
  const std::size_t a = next_ % kChoices;
  const std::size_t b = next_ / kChoices % kChoices;
  const std::size_t c = next_ / kChoices / kChoices;
  Title title;
  for (std::size_t x = 0; x < title.words.size(); ++x) {
    title.words[x] = kVocabulary[x][(a + b * x + c * x * x) % kChoices];
  }
  return title;
}

}  // namespace grite::harness::planted
