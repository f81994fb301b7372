#include "kernels/format/source_lines.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/text.h"
#include "kernels/format/macros.h"
#include "kernels/format/tokens.h"

namespace grite::kernels {
namespace {

namespace fs = std::filesystem;

std::optional<std::string_view> value_for(std::string_view key, const Comment& comment) {
  if (!comment.text.starts_with(key)) return std::nullopt;
  const std::string_view rest = trim(std::string_view(comment.text).substr(key.size()));
  if (!rest.starts_with(':') || rest.starts_with("::")) return std::nullopt;
  return trim(rest.substr(1, std::min(rest.find(" //"), rest.find("\t//")) - 1));
}

std::string unquoted_path(std::string_view value) {
  const bool is_quoted = value.size() > 2 && value.starts_with('"') && value.ends_with('"');
  return std::string(is_quoted ? value.substr(1, value.size() - 2) : value);
}

/// From the header file's folder, or else from a folder of -I. Empty if it is nowhere.
fs::path look_for(const std::string& name, fs::file_type type, const KernelFile& kernel) {
  std::vector<fs::path> folders{kernel.path.parent_path()};
  folders.insert(folders.end(), kernel.include_dirs.begin(), kernel.include_dirs.end());
  for (const fs::path& folder : folders) {
    std::error_code absent;
    fs::path path = fs::weakly_canonical(folder / name, absent);
    const bool is_itself = type == fs::file_type::regular && fs::equivalent(path, kernel.path, absent);
    if (!is_itself && (kernel.options.overrides.contains(path) || fs::status(path, absent).type() == type))
      return path;
  }
  return {};
}

void add_include(std::string_view value, int line, KernelFile& kernel) {
  fs::path folder = look_for(unquoted_path(value), fs::file_type::directory, kernel);
  if (value.empty() || folder.empty()) {
    throw error_at(kernel.name, line, fmt::format("`{}` is no folder", value),
                   "name a folder of headers, from this file's folder or from one of -I");
  }
  kernel.include_dirs.push_back(std::move(folder));
}

/// -D has the last word.
void add_define(std::string_view value, int line, KernelFile& kernel) {
  const std::size_t equals = value.find('=');
  std::string define(trim(value.substr(0, equals)));
  if (equals != std::string_view::npos) define += fmt::format("={}", trim(value.substr(equals + 1)));
  if (!is_identifier(macro_name(define))) {
    throw error_at(kernel.name, line, fmt::format("`{}` defines no macro", value),
                   "write one a line: // define: NAME, or // define: NAME=VALUE");
  }
  if (std::ranges::count(kernel.options.defines, macro_name(define), macro_name) == 0)
    kernel.defines.push_back(std::move(define));
}

void open_real_file(const std::string& name, KernelFile& kernel) {
  kernel.real_path = look_for(name, fs::file_type::regular, kernel);
  if (kernel.real_path.empty()) {
    throw error_at(kernel.name, kernel.source_line, fmt::format("there is no source file `{}`", name),
                   "it is another file, and is looked for from this file's folder and then from each of -I");
  }
  // From where the user named the header file, unless that leads through a link or the long way round.
  const fs::path step = kernel.real_path.lexically_relative(kernel.path.parent_path());
  std::error_code absent;
  const bool is_near = fs::weakly_canonical(kernel.path.parent_path() / name, absent) == kernel.real_path &&
                       fs::path(name).lexically_normal() == step;
  kernel.real_name =
      is_near ? (fs::path(kernel.name).parent_path() / step).lexically_normal() : kernel.real_path;
  kernel.real_text = read_overridden(kernel.real_path, kernel.real_name, kernel.options);
}

}  // namespace

bool is_source_line(const Comment& comment, bool file_has_code) {
  const std::optional<std::string_view> value = value_for("source", comment);
  if (!value || value->find("://") != std::string_view::npos) return false;
  return !file_has_code || (value->find(' ') == value->npos && value->find('.') != value->npos);
}

void read_source_lines(const SplitSource& parts, KernelFile& kernel) {
  const bool has_code = !trim(parts.code).empty();
  std::string name;
  for (const Comment& comment : parts.comments) {
    if (!is_source_line(comment, has_code)) continue;
    if (kernel.source_line > 0) {
      throw error_at(kernel.name, comment.line,
                     fmt::format("a second `source:`; the first is on line {}", kernel.source_line),
                     "name one file here; an #include in this file adds another");
    }
    name = unquoted_path(value_for("source", comment).value_or(""));
    kernel.source_line = comment.line;
  }
  if (kernel.source_line == 0) return;
  for (const Comment& comment : parts.comments) {
    if (const auto value = value_for("include", comment)) add_include(*value, comment.line, kernel);
    if (const auto value = value_for("define", comment)) add_define(*value, comment.line, kernel);
    for (const std::string_view key : {"include", "define"}) {
      if (!value_for(fmt::format("{}s", key), comment)) continue;
      throw error_at(kernel.name, comment.line,
                     fmt::format("`{0}s:` starts no header line; did you mean `{0}:`?", key),
                     "write one a line");
    }
  }
  open_real_file(name, kernel);
  kernel.header_text = std::exchange(kernel.source, {});
}

}  // namespace grite::kernels
