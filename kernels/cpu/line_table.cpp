#include "kernels/cpu/line_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "grite/base/text.h"
#include "kernels/backend/cache.h"
#include "kernels/format/source_text.h"

namespace grite::kernels::cpu {

LineTable::LineTable(Environment env, std::filesystem::path module, const KernelFile& kernel)
    : env_(std::move(env)), module_(std::move(module)), source_(kernel.path.lexically_normal()) {
  if (!kernel.real_path.empty()) {
    source_ = kernel.real_path;
    source_label_ = " of " + source_.filename().native();
    // Its launch lines are frames of every fault, so it counts only if it has code of its own.
    if (!trim(split_source(kernel.header_text).code).empty())
      headers_.push_back(kernel.path.lexically_normal());
  }
  for (const auto& [path, text] : kernel.headers) headers_.push_back(path.lexically_normal());
}

void LineTable::resolve(Trap& trap) {
  const std::scoped_lock lock(mutex_);
  std::string& text = trap.message;
  // The message comes from the candidate's process, so it may not start any number of programs.
  int places_left = 4;
  for (std::size_t at = text.find(" @"); at != std::string::npos && places_left > 0;
       at = text.find(" @", at)) {
    const std::size_t end = text.find_first_not_of("0123456789abcdef", at + 2);
    if (end == std::string::npos || end == at + 2 || text[end] != '@') {
      ++at;
      continue;
    }
    const auto [entry, is_new] = known_.try_emplace(text.substr(at + 2, end - at - 2));
    if (is_new) entry->second = look_up(entry->first);
    text.replace(at, end + 1 - at, entry->second.words);
    if (trap.line == 0) trap.line = entry->second.line;
    --places_left;
  }
}

LineTable::Place LineTable::look_up(const std::string& address) const {
  const char* tool = find_program("addr2line", "/", env_) ? "addr2line" : "llvm-addr2line";
  const ProcessResult result = run_limited(env_, {tool, "-i", "-e", module_.native(), address}, "/");
  Place place;
  // One frame a line, the innermost first: `FILE:LINE`, and perhaps a remark.
  for (const std::string_view frame : split(result.out, '\n')) {
    const std::size_t colon = frame.rfind(':');
    int line = 0;
    std::from_chars(frame.data() + colon + 1, frame.data() + frame.size(), line);
    if (line <= 0) continue;
    const auto file = std::filesystem::path(frame.substr(0, colon)).lexically_normal();
    if (file == source_)
      return {place.words.empty() ? fmt::format(" on line {}{}", line, source_label_) : place.words, line};
    if (place.words.empty() && std::ranges::count(headers_, file) > 0)
      place.words = fmt::format(" on line {} of {}", line, file.filename().native());
  }
  return place;
}

}  // namespace grite::kernels::cpu
