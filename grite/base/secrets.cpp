#include "grite/base/secrets.h"

#include <algorithm>
#include <array>

namespace grite {
namespace {

/// A prefix, and then at least `least` letters, digits and characters of `also`.
struct TokenShape {
  std::string_view kind;
  std::string_view prefix;
  std::size_t least;
  std::string_view also;
};

constexpr auto kTokenShapes = std::to_array<TokenShape>({
    {"a GitHub token", "ghp_", 30, ""},          {"a GitHub token", "gho_", 30, ""},
    {"a GitHub token", "ghu_", 30, ""},          {"a GitHub token", "ghs_", 30, ""},
    {"a GitHub token", "ghr_", 30, ""},          {"a GitHub token", "github_pat_", 40, "_"},
    {"a GitLab token", "glpat-", 20, "_-"},      {"a Slack token", "xoxb-", 20, "-"},
    {"a Slack token", "xoxp-", 20, "-"},         {"an AWS access key", "AKIA", 16, ""},
    {"an AWS access key", "ASIA", 16, ""},       {"a Google API key", "AIza", 35, "_-"},
    {"a Stripe key", "sk_live_", 20, ""},        {"an API key", "sk-", 32, "_-"},
    {"a Hugging Face token", "hf_", 30, ""},     {"an npm token", "npm_", 36, ""},
    {"a PyPI token", "pypi-AgE", 40, "_-"},      {"a JSON web token", "eyJhbGci", 40, "_-."},
    {"a bearer token", "Bearer ", 32, "_-.+/="},
});

bool is_capital_or_digit(char c) {
  return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

bool is_letter_or_digit(char c) {
  return is_capital_or_digit(c) || (c >= 'a' && c <= 'z');
}

std::optional<Secret> token_at(std::string_view text, std::size_t at) {
  // So short a prefix also ends ordinary words, such as `task-`.
  constexpr std::size_t kShortPrefix = 3;
  const bool within_word = at > 0 && is_letter_or_digit(text[at - 1]);
  for (const TokenShape& shape : kTokenShapes) {
    if (text[at] != shape.prefix.front() || !text.substr(at).starts_with(shape.prefix)) continue;
    if (within_word && shape.prefix.size() <= kShortPrefix) continue;
    const auto belongs = [&](char c) {
      return is_letter_or_digit(c) || shape.also.find(c) != std::string_view::npos;
    };
    const std::string_view rest = text.substr(at + shape.prefix.size());
    const std::string_view start = rest.substr(0, shape.least);
    if (start.size() < shape.least || !std::ranges::all_of(start, belongs)) continue;
    const bool is_plain_words = !shape.also.empty() && std::ranges::none_of(start, is_capital_or_digit);
    if (is_plain_words) continue;
    const auto size = static_cast<std::size_t>(std::ranges::find_if_not(rest, belongs) - rest.begin());
    return Secret{shape.kind, at, shape.prefix.size() + size};
  }
  return std::nullopt;
}

std::optional<Secret> private_key_at(std::string_view text, std::size_t at) {
  constexpr std::string_view kDashes = "-----";
  constexpr std::size_t kLongestHeader = 48;
  const std::string_view key = text.substr(at);
  if (!key.starts_with("-----BEGIN ")) return std::nullopt;
  if (key.substr(0, kLongestHeader).find("PRIVATE KEY") == std::string_view::npos) return std::nullopt;
  const std::size_t footer = key.find("-----END ");
  const std::size_t last =
      footer == std::string_view::npos ? footer : key.find(kDashes, footer + kDashes.size());
  return Secret{"a private key", at, last == std::string_view::npos ? key.size() : last + kDashes.size()};
}

/// The password of `://user:password@host`.
std::optional<Secret> url_password_at(std::string_view text, std::size_t at) {
  constexpr std::string_view kMark = "://";
  if (!text.substr(at).starts_with(kMark)) return std::nullopt;
  const std::size_t start = at + kMark.size();
  const std::string_view authority = text.substr(start, text.find_first_of("/?#\"' \t\r\n", start) - start);
  const std::size_t colon = authority.find(':');
  const std::size_t end = authority.rfind('@');
  if (end == std::string_view::npos || colon >= end || colon + 1 == end) return std::nullopt;
  return Secret{"a password in a URL", start + colon + 1, end - colon - 1};
}

}  // namespace

std::optional<Secret> find_secret(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto look = text[at] == '-' ? private_key_at : text[at] == ':' ? url_password_at : token_at;
    if (auto secret = look(text, at)) return secret;
  }
  return std::nullopt;
}

std::string mask_secrets(std::string_view text) {
  std::string masked;
  while (const auto secret = find_secret(text)) {
    masked.append(text.substr(0, secret->start)).append("[masked]");
    text.remove_prefix(secret->start + secret->size);
  }
  return masked.append(text);
}

}  // namespace grite
