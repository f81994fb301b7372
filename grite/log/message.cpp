#include "grite/log/message.h"

#include "grite/base/text.h"

namespace grite {

std::string commit_message(std::span<const Event> events, std::string_view nonce) {
  std::string message = "grite";
  if (!nonce.empty()) message.append(" ").append(nonce);
  message += events.empty() ? "\n" : "\n\n";
  for (const Event& event : events) message.append(event.line).append("\n");
  return message;
}

std::vector<std::string_view> message_lines(std::string_view message) {
  const std::size_t header_end = message.find('\n');
  return header_end == std::string_view::npos ? std::vector<std::string_view>()
                                              : split(message.substr(header_end), '\n');
}

}  // namespace grite
