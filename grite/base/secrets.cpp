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
  /// The prefix is the name of a setting, which `=` or the like sets apart from the token.
  bool named = false;
};

constexpr std::string_view kAwsAccessKey = "an AWS access key";

/// The first that fits counts.
constexpr auto kTokenShapes = std::to_array<TokenShape>({
    {"a GitHub token", "ghp_", 30, ""},
    {"a GitHub token", "gho_", 30, ""},
    {"a GitHub token", "ghu_", 30, ""},
    {"a GitHub token", "ghs_", 30, ""},
    {"a GitHub token", "ghr_", 30, ""},
    {"a GitHub token", "github_pat_", 40, "_"},
    {"a GitLab token", "glpat-", 20, "_-"},
    {"a GitLab token", "gldt-", 20, "_-"},
    {"a GitLab token", "glrt-", 20, "_-"},
    {"a GitLab token", "glcbt-", 20, "_-"},
    {"a GitLab token", "glptt-", 20, "_-"},
    {"a GitLab token", "gloas-", 20, "_-"},
    {"a Slack token", "xoxb-", 20, "-"},
    {"a Slack token", "xoxp-", 20, "-"},
    {"a Slack token", "xoxa-", 20, "-"},
    {"a Slack token", "xoxc-", 20, "-"},
    {"a Slack token", "xoxe-", 20, "-"},
    {"a Slack token", "xapp-", 20, "-"},
    {"a Slack webhook", "hooks.slack.com/services/", 40, "/"},
    {kAwsAccessKey, "AKIA", 16, ""},
    {kAwsAccessKey, "ASIA", 16, ""},
    {"an AWS secret key", "aws_secret_access_key", 40, "+/", true},
    {"an AWS secret key", "AWS_SECRET_ACCESS_KEY", 40, "+/", true},
    {"an AWS secret key", "SecretAccessKey", 40, "+/", true},
    {"a Google API key", "AIza", 35, "_-"},
    {"a Google OAuth secret", "GOCSPX-", 28, "_-"},
    {"a Google OAuth token", "ya29.", 40, "_-."},
    {"a Stripe key", "sk_live_", 20, ""},
    {"a Stripe key", "rk_live_", 20, ""},
    {"a Stripe key", "sk_test_", 20, ""},
    {"a Stripe key", "rk_test_", 20, ""},
    {"a webhook secret", "whsec_", 32, "+/="},
    {"an Anthropic key", "sk-ant-", 32, "_-"},
    {"an OpenAI key", "sk-proj-", 32, "_-"},
    {"an API key", "sk-", 32, "_-"},
    {"a Hugging Face token", "hf_", 30, ""},
    {"an npm token", "npm_", 36, ""},
    {"a PyPI token", "pypi-AgE", 40, "_-"},
    {"a JSON web token", "eyJhbGci", 40, "_-."},
    {"a JSON web token", "eyJ0eXAi", 40, "_-."},
    {"a JSON web token", "eyJraWQi", 40, "_-."},
    {"a bearer token", "Bearer ", 32, "_-.+/="},
});

constexpr std::size_t pair_at(std::string_view text, std::size_t at) {
  return (static_cast<unsigned char>(text[at]) & 127U) * 128U +
         (static_cast<unsigned char>(text[at + 1]) & 127U);
}

/// Whether a secret can begin with two characters. It spares nearly every place in a text the table above.
constexpr auto kOpeningPairs = [] {
  std::array<bool, std::size_t{128} * 128> pairs{};
  for (const TokenShape& shape : kTokenShapes) pairs[pair_at(shape.prefix, 0)] = true;
  pairs[pair_at("--", 0)] = pairs[pair_at(":/", 0)] = true;
  return pairs;
}();

constexpr std::string_view kCapitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::string_view kSmallLetters = "abcdefghijklmnopqrstuvwxyz";

bool is_capital_or_digit(char c) {
  return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

bool is_letter_or_digit(char c) {
  return is_capital_or_digit(c) || (c >= 'a' && c <= 'z');
}

bool is_made_of(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

/// Such as `learn-1-3-breaks-on-Windows`.
bool is_plain_words(std::string_view text) {
  constexpr std::size_t kLongestAbbreviation = 4;
  constexpr std::size_t kLongestWord = 15;
  while (!text.empty()) {
    const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_letter_or_digit));
    if (word.size() > kLongestWord) return false;
    if (word.size() > kLongestAbbreviation && !is_made_of(word.substr(1), kSmallLetters) &&
        !is_made_of(word, kCapitals) && !is_made_of(word, "0123456789")) {
      return false;
    }
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  return true;
}

/// Whether what follows a prefix was written by a person, to stand for a token or to mean something else.
bool is_no_token(std::string_view body) {
  constexpr std::array kMarks = {"xxxxxxxx", "XXXXXXXX", "EXAMPLE"};
  return is_plain_words(body) || std::ranges::any_of(kMarks, [&](const char* mark) {
           return body.find(mark) != std::string_view::npos;
         });
}

std::optional<Secret> token_at(std::string_view text, std::size_t at) {
  // So short a prefix also ends ordinary words, such as `task-`.
  constexpr std::size_t kShortPrefix = 3;
  constexpr std::size_t kLongestGap = 8;
  // Judging no more than this keeps the search linear.
  constexpr std::size_t kJudged = 80;
  const bool after_escape = at > 1 && text[at - 2] == '\\';
  const bool within_word = at > 0 && is_letter_or_digit(text[at - 1]) && !after_escape;
  for (const TokenShape& shape : kTokenShapes) {
    if (text[at] != shape.prefix.front() || !text.substr(at).starts_with(shape.prefix)) continue;
    if (within_word && (shape.prefix.size() <= kShortPrefix || shape.prefix.starts_with("sk-"))) continue;
    const auto belongs = [&](char c) {
      return is_letter_or_digit(c) || shape.also.find(c) != std::string_view::npos;
    };
    std::size_t start = at + shape.prefix.size();
    if (shape.named) {
      const std::size_t gap = text.substr(start, kLongestGap).find_first_not_of(" \t=:\"'\\");
      if (gap == std::string_view::npos) continue;
      start += gap;
    }
    const std::string_view ahead = text.substr(start, kJudged);
    const std::string_view body(ahead.begin(), std::ranges::find_if_not(ahead, belongs));
    if (body.size() < shape.least || is_no_token(body)) continue;
    if (shape.kind == kAwsAccessKey && !std::ranges::all_of(body.substr(0, shape.least), is_capital_or_digit))
      continue;
    const auto end =
        static_cast<std::size_t>(std::ranges::find_if_not(text.substr(start), belongs) - text.begin());
    const std::size_t first = shape.named ? start : at;
    return Secret{shape.kind, first, end - first};
  }
  return std::nullopt;
}

/// Such as `$TOKEN`, `<password>`, `***` or `[masked]`.
bool is_password_placeholder(std::string_view password) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"password", "passwd", "pass", "pwd", "token", "PASSWORD", "PASS", "TOKEN", "%s", "..."});
  const bool is_bracketed =
      is_made_of(password.substr(0, 1), "<[{$") && is_made_of(password.substr(password.size() - 1), ">]})");
  const bool is_variable =
      (password.starts_with('$') || password.starts_with("YOUR")) && is_plain_words(password);
  return is_bracketed || is_variable || is_made_of(password, "*xX") ||
         std::ranges::count(kWords, password) > 0;
}

/// Prose and code name a key's header too, but no line of base64 follows it there.
bool has_key_material(std::string_view key) {
  constexpr std::size_t kLookedAt = 400;
  constexpr std::size_t kShortestLine = 32;
  std::size_t run = 0;
  return std::ranges::any_of(key.substr(0, kLookedAt), [&](char c) {
    run = is_letter_or_digit(c) || c == '+' || c == '/' ? run + 1 : 0;
    return run == kShortestLine;
  });
}

std::optional<Secret> private_key_at(std::string_view text, std::size_t at) {
  constexpr std::string_view kDashes = "-----";
  constexpr std::size_t kLongestHeader = 48;
  const std::string_view key = text.substr(at);
  if (!key.starts_with("-----BEGIN ")) return std::nullopt;
  if (key.substr(0, kLongestHeader).find("PRIVATE KEY") == std::string_view::npos) return std::nullopt;
  if (!has_key_material(key)) return std::nullopt;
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
  if (is_password_placeholder(authority.substr(colon + 1, end - colon - 1))) return std::nullopt;
  return Secret{"a password in a URL", start + colon + 1, end - colon - 1};
}

}  // namespace

std::optional<Secret> find_secret(std::string_view text) {
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    if (!kOpeningPairs[pair_at(text, at)]) continue;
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
