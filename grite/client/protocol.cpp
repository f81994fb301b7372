#include "grite/client/protocol.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace grite {
namespace {

constexpr std::size_t kFrameHeader = 1 + sizeof(std::uint32_t);
constexpr std::size_t kUsualHello = 8192;

template <class Plain>
void put_plain(std::string& bytes, const Plain& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Plain>
bool take_plain(std::string_view& bytes, Plain& value) {
  if (bytes.size() < sizeof value) return false;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return true;
}

void put_text(std::string& bytes, const std::string& text) {
  bytes.append(text.c_str(), text.size() + 1);
}

bool take_text(std::string_view& bytes, std::string& text) {
  const std::size_t end = bytes.find('\0');
  if (end == std::string_view::npos) return false;
  text = bytes.substr(0, end);
  bytes.remove_prefix(end + 1);
  return true;
}

void put_list(std::string& bytes, const std::vector<std::string>& list) {
  put_plain(bytes, static_cast<std::uint32_t>(list.size()));
  for (const std::string& text : list) put_text(bytes, text);
}

bool take_list(std::string_view& bytes, std::vector<std::string>& list) {
  std::uint32_t count = 0;
  if (!take_plain(bytes, count) || count > bytes.size()) return false;
  list.resize(count);
  return std::ranges::all_of(list, [&](std::string& text) { return take_text(bytes, text); });
}

}  // namespace

void FrameSocket::queue(FrameKind kind, std::string_view payload) {
  outgoing_.reserve(outgoing_.size() + 2 * kFrameHeader + payload.size() + 1);
  put_plain(outgoing_, kind);
  put_plain(outgoing_, static_cast<std::uint32_t>(payload.size()));
  outgoing_ += payload;
}

bool FrameSocket::send() {
  std::string_view rest = outgoing_;
  while (!rest.empty()) {
    const ssize_t count = ::send(fd(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) break;
    if (count > 0) rest.remove_prefix(count);
  }
  outgoing_.clear();
  return rest.empty();
}

bool FrameSocket::fill(std::size_t size) {
  std::array<char, std::size_t{64} << 10> chunk;
  while (incoming_.size() < size) {
    const ssize_t count = ::recv(fd(), chunk.data(), chunk.size(), 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) incoming_.append(chunk.data(), count);
  }
  return true;
}

std::optional<Frame> FrameSocket::receive() {
  incoming_.erase(0, std::exchange(taken_, 0));
  if (!fill(kFrameHeader)) return std::nullopt;
  std::string_view header = incoming_;
  FrameKind kind{};
  std::uint32_t size = 0;
  take_plain(header, kind);
  take_plain(header, size);
  if (kind < FrameKind::hello || kind > FrameKind::exit || size > kLargestFrame) return std::nullopt;
  if (!fill(kFrameHeader + size)) return std::nullopt;
  taken_ = kFrameHeader + size;
  return Frame{kind, std::string_view(incoming_).substr(kFrameHeader, size)};
}

std::string encode_hello(const Hello& hello) {
  std::string bytes;
  bytes.reserve(kUsualHello);
  put_plain(bytes, hello.facts);
  for (const auto* text : {&hello.confinement, &hello.cwd, &hello.root, &hello.common_dir, &hello.grite_dir})
    put_text(bytes, *text);
  put_list(bytes, hello.argv);
  put_list(bytes, hello.env.entries());
  return bytes;
}

std::optional<Build> build_in_hello(std::string_view payload) {
  Build build;
  if (!take_plain(payload, build)) return std::nullopt;
  return build;
}

std::optional<Hello> decode_hello(std::string_view payload) {
  Hello hello;
  if (!take_plain(payload, hello.facts)) return std::nullopt;
  for (auto* text : {&hello.confinement, &hello.cwd, &hello.root, &hello.common_dir, &hello.grite_dir}) {
    if (!take_text(payload, *text)) return std::nullopt;
  }
  std::vector<std::string> variables;
  if (!take_list(payload, hello.argv) || !take_list(payload, variables) || !payload.empty())
    return std::nullopt;
  hello.env = Environment(std::move(variables));
  return hello;
}

}  // namespace grite
