#include "kernels/format/source_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "grite/base/recode.h"
#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/format/kernel_file.h"

namespace grite::kernels {
namespace {

Error too_large(const std::string& name) {
  return error_at(name, 0, fmt::format("the file is over the limit of {} MiB", kMostSourceBytes >> 20),
                  "keep only the kernel and what it calls");
}

const char* encoding_of(std::string_view bytes) {
  const bool is_wide = bytes.size() >= 2 && (bytes[0] == '\0') != (bytes[1] == '\0');
  if (bytes.starts_with("\xFF\xFE") || (is_wide && bytes[1] == '\0')) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || is_wide) return "UTF-16BE";
  return is_utf8(bytes) ? "UTF-8" : "WINDOWS-1252";
}

/// The length of the comment, quoted literal or other character that `rest` starts with.
std::size_t piece_length(std::string_view rest, char before) {
  const auto through = [&](std::string_view end) {
    return std::min(rest.find(end, 2), rest.size() - end.size()) + end.size();
  };
  if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
  if (rest.starts_with("/*")) return through("*/");
  if (rest.starts_with("\\\n")) return 2;
  if (rest.starts_with("R\"(")) return through(")\"");
  const bool separates_digits = rest[0] == '\'' && std::isxdigit(static_cast<unsigned char>(before)) != 0;
  if ((rest[0] != '"' && rest[0] != '\'') || separates_digits) return 1;
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n') end += rest[end] == '\\' ? 2 : 1;
  return std::min(end + 1, rest.size());
}

}  // namespace

Error error_at(std::string_view name, int line, std::string_view cause, std::string hint) {
  return {Exit::bad_input,
          line > 0 ? fmt::format("{}:{}: {}", name, line, cause) : fmt::format("{}: {}", name, cause),
          std::move(hint)};
}

std::string read_source(const std::filesystem::path& path, const std::string& name) {
  std::error_code fault;
  if (!std::filesystem::is_regular_file(path, fault)) {
    throw error_at(name, 0, fault ? fault.message() : "not a regular file",
                   "name a kernel file, such as softmax.cu");
  }
  if (std::filesystem::file_size(path, fault) > kMostSourceBytes) throw too_large(name);
  try {
    return read_file(path);
  } catch (const Error& error) {
    throw Error(Exit::bad_input, error.what(), error.hint());
  }
}

std::string decode_source(std::string_view bytes, const std::string& name) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  if (bytes.size() > kMostSourceBytes) throw too_large(name);
  if (bytes.starts_with(kMark)) bytes.remove_prefix(kMark.size());
  const auto recoded = recode(bytes, encoding_of(bytes), "UTF-8");
  std::string text = recoded && recoded->complete ? recoded->text : to_utf8(bytes);
  if (text.find('\0') != std::string::npos) {
    throw error_at(name, 0, "the file is not text", "name a CUDA source file, saved as UTF-8");
  }
  if (text.ends_with('\x1A')) text.pop_back();
  // Code that was pasted from a page has no-break spaces, which compilers refuse.
  text = replaced(replaced(text, kMark, ""), "\xC2\xA0", " ");
  return replaced(text, "\r", text.find('\n') == std::string::npos ? "\n" : "");
}

std::string read_overridden(const std::filesystem::path& path, const std::string& name,
                            const SourceOptions& options) {
  const auto found = options.overrides.find(path);
  return decode_source(found == options.overrides.end() ? read_source(path, name) : found->second, name);
}

std::string line_directive(int line, const std::filesystem::path& file) {
  std::string quoted;
  for (const char c : file.native()) {
    if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
  }
  return fmt::format("\n#line {} \"{}\"\n", line, quoted);
}

SplitSource split_source(std::string_view source) {
  SplitSource result;
  int line = 1;
  bool line_is_blank = true;
  while (!source.empty()) {
    const std::string_view piece =
        source.substr(0, piece_length(source, result.code.empty() ? ' ' : result.code.back()));
    source.remove_prefix(piece.size());
    if (piece.starts_with("//")) {
      const std::string_view text = piece.substr(std::min(piece.find_first_not_of("/!"), piece.size()));
      if (line_is_blank) result.comments.push_back({line, std::string(trim(text))});
    } else if (piece.starts_with("/*")) {
      result.code += ' ';
    } else if (piece != "\\\n") {
      result.code += piece;
      line_is_blank = piece.ends_with('\n') || (line_is_blank && trim(piece).empty());
    }
    line += static_cast<int>(std::ranges::count(piece, '\n'));
  }
  return result;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

}  // namespace grite::kernels
