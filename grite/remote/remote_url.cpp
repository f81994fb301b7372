#include "grite/remote/remote_url.h"

#include <algorithm>
#include <charconv>

#include "grite/base/secrets.h"

namespace grite {
namespace {

/// Applies the longest `url.BASE.<rule>` that `url` starts with, as git does.
std::optional<std::string> rewritten(const std::string& url, const std::vector<ConfigEntry>& config,
                                     std::string_view rule) {
  constexpr std::string_view kSection = "url.";
  const ConfigEntry* best = nullptr;
  for (const ConfigEntry& entry : config) {
    const bool applies = entry.key.starts_with(kSection) && entry.key.ends_with(rule) &&
                         entry.key.size() >= kSection.size() + rule.size() && url.starts_with(entry.value);
    if (applies && (best == nullptr || entry.value.size() > best->value.size())) best = &entry;
  }
  if (best == nullptr) return std::nullopt;
  return best->key.substr(kSection.size(), best->key.size() - kSection.size() - rule.size()) +
         url.substr(best->value.size());
}

std::string_view repository_path(const UrlParts& url) {
  std::string_view path = url.path;
  while (!url.host.empty() && path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  if (!url.host.empty() && path.ends_with(".git")) path.remove_suffix(4);
  return path;
}

std::string_view host_name(std::string_view host) {
  return host.ends_with(']') ? host : host.substr(0, host.rfind(':'));
}

}  // namespace

RemoteUrls resolve_urls(const RemoteChoice& remote, const std::vector<ConfigEntry>& config) {
  const auto expanded = [&](const std::string& url) {
    return rewritten(url, config, ".insteadof").value_or(url);
  };
  const std::string fetch = expanded(remote.url);
  std::vector<std::string> push_urls;
  for (const std::string& url : all_values(config, "remote." + remote.name + ".pushurl")) {
    if (url.empty()) {
      push_urls.clear();
    } else {
      push_urls.push_back(expanded(url));
    }
  }
  if (push_urls.empty()) return {fetch, rewritten(remote.url, config, ".pushinsteadof").value_or(fetch)};
  const auto same =
      std::ranges::find_if(push_urls, [&](const std::string& url) { return is_same_repository(url, fetch); });
  return {fetch, same != push_urls.end() ? *same : push_urls.front()};
}

bool is_same_repository(std::string_view one, std::string_view other) {
  const UrlParts a = split_url(one);
  const UrlParts b = split_url(other);
  const bool same_host = a.scheme == b.scheme ? a.host == b.host : host_name(a.host) == host_name(b.host);
  return same_host && repository_path(a) == repository_path(b);
}

UrlParts split_url(std::string_view url) {
  constexpr std::string_view kMark = "://";
  UrlParts parts{.path = url};
  if (const std::size_t mark = url.find(kMark); mark != std::string_view::npos) {
    parts.scheme = url.substr(0, mark);
    url.remove_prefix(mark + kMark.size());
    parts.host = url.substr(0, url.find_first_of("/?#"));
    parts.path = url.substr(parts.host.size());
  } else if (const std::size_t colon = url.find(':'); colon < url.find('/')) {
    parts = {.scheme = "ssh", .host = url.substr(0, colon), .path = url.substr(colon + 1)};
  }
  if (const std::size_t at = parts.host.rfind('@'); at != std::string_view::npos) {
    parts.login = parts.host.substr(0, at);
    parts.host.remove_prefix(at + 1);
  }
  return parts;
}

std::string percent_decoded(std::string_view text) {
  constexpr int kHex = 16;
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, kHex).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

std::optional<UrlLogin> take_login(std::string_view url) {
  const UrlParts parts = split_url(url);
  if (parts.scheme != "http" && parts.scheme != "https") return std::nullopt;
  const std::size_t colon = parts.login.find(':');
  const bool has_password = colon != std::string_view::npos;
  if (!has_password && !find_secret(parts.login)) return std::nullopt;
  // Git's protocol for credentials cannot carry these, so it is left to git to refuse the URL.
  if (percent_decoded(parts.login).find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos)
    return std::nullopt;
  const std::string origin = std::string(parts.scheme).append("://").append(parts.host);
  return UrlLogin{.user = percent_decoded(parts.login.substr(0, colon)),
                  .password = has_password ? percent_decoded(parts.login.substr(colon + 1)) : "",
                  .origin = origin,
                  .url = origin + std::string(parts.path)};
}

}  // namespace grite
