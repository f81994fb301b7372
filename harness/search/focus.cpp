#include "harness/search/focus.h"

#include <algorithm>
#include <set>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "kernels/format/declarations.h"

namespace grite::harness::editing {
namespace {

bool is_reached_device_code(const kernels::SourceDeclaration& declaration) {
  return declaration.reached && declaration.kind != kernels::SourceDeclaration::Kind::host_function;
}

/// `text`, the file at `path`, with spaces for all but the reached device code and the macros that it uses.
std::string in_focus(const kernels::KernelFile& kernel, const std::filesystem::path& path,
                     const std::string& text) {
  std::string view = text;
  std::ranges::replace_if(
      view, [](char c) { return c != '\n'; }, ' ');
  std::set<std::string> used;
  const auto note = [&](std::string_view code) {
    for (std::string& token : kernels::tokenize(code)) used.insert(std::move(token));
  };
  const auto show = [&](std::size_t begin, std::size_t end) {
    view.replace(begin, end - begin, text, begin, end - begin);
  };
  for (const kernels::SourceDeclaration& one : kernels::read_declarations(kernel)) {
    if (!is_reached_device_code(one)) continue;
    const auto header = kernel.headers.find(one.file);
    const std::string& whole = header == kernel.headers.end() ? kernel.real_text : header->second;
    if (one.end <= whole.size()) note(std::string_view(whole).substr(one.begin, one.end - one.begin));
    if (one.file == path && one.end <= text.size()) show(one.begin, one.end);
  }
  // From the end, since a macro mostly uses earlier ones.
  const std::vector<std::string_view> lines = split(text, '\n');
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const kernels::Tokens words = kernels::tokenize(*line);
    if (words.size() < 4 || words[0] != "#" || words[1] != "define" || !used.contains(words[2])) continue;
    const auto begin = static_cast<std::size_t>(line->data() - text.data());
    std::size_t end = begin + line->size();
    while (end < text.size() && text[end - 1] == '\\') end = std::min(text.find('\n', end + 1), text.size());
    show(begin, end);
    note(std::string_view(text).substr(begin, end - begin));
  }
  return view;
}

}  // namespace

std::vector<kernels::KernelFile> focuses_of(const kernels::KernelFile& kernel) {
  std::vector<kernels::KernelFile> focuses;
  const auto add = [&](const std::filesystem::path& path, const std::string& text) {
    if (trim(in_focus(kernel, path, text)).empty()) return;
    focuses.emplace_back(kernel).edited_header = path == kernel.real_path ? "" : path;
  };
  add(kernel.real_path, kernel.real_text);
  for (const auto& [path, text] : kernel.headers) add(path, text);
  return focuses;
}

std::vector<Edit> propose_for(const kernels::KernelFile& kernel, const std::string& text,
                              const kernels::Failure& failure, const Purpose& purpose, const Memory& memory) {
  if (kernel.real_path.empty()) return propose(text, failure, purpose, memory);
  std::string view;
  try {
    view = in_focus(kernels::with_editable_text(kernel, text), kernel.editable_path(), text);
  } catch (const Error& error) {
    if (error.exit() != Exit::bad_input) throw;
    return {};
  }
  std::vector<Edit> edits = propose(view, failure, purpose, memory);
  std::erase_if(edits, [&](const Edit& edit) {
    const std::size_t size = edit.end - edit.begin;
    return view.compare(edit.begin, size, text, edit.begin, size) != 0;
  });
  return edits;
}

}  // namespace grite::harness::editing
