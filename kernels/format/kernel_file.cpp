#include "kernels/format/kernel_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "grite/base/text.h"
#include "kernels/format/definitions.h"
#include "kernels/format/extract/real_macros.h"
#include "kernels/format/header_comments.h"
#include "kernels/format/python_file.h"
#include "kernels/format/source_lines.h"
#include "kernels/format/source_text.h"

namespace grite::kernels {
namespace {

void read_in_place(const std::vector<Comment>& comments, KernelFile& kernel) {
  refuse_unfinished_draft(comments, kernel);
  extract::Program program(kernel, {});
  read_header(comments, extract::read_real_macros(program, kernel), kernel);
  for (const Launch& launch : kernel.launches) {
    try {
      program.check_callee(launch);
    } catch (const Error& error) {
      throw error_at(kernel.name, launch.line, fmt::format("{} of {}", error.what(), kernel.real_name),
                     error.hint());
    }
  }
  kernel.source = program.extract(kernel.launches).text;
}

}  // namespace

void drop_plain_sources(std::vector<std::string>& names, const std::filesystem::path& cwd) {
  std::set<std::string> plain;
  bool has_source_line = false;
  for (const std::string& name : names) {
    if (!name.ends_with(".cu")) continue;
    try {
      const SplitSource parts = split_source(decode_source(read_source(cwd / name, name), name));
      const bool has_code = !trim(parts.code).empty();
      const auto is_source = [&](const Comment& comment) { return is_source_line(comment, has_code); };
      if (has_code && !declares_kernel(parts.comments)) {
        plain.insert(name);
      } else {
        has_source_line |= std::ranges::any_of(parts.comments, is_source);
      }
    } catch (const Error&) {
      continue;  // It stays, and its verdict says what is wrong.
    }
  }
  if (has_source_line) std::erase_if(names, [&](const std::string& name) { return plain.contains(name); });
}

KernelFile read_kernel_file(const std::string& name, const std::filesystem::path& cwd,
                            const SourceOptions& options) {
  const std::filesystem::path path = cwd / name;
  if (is_corpus_folder(path))
    return read_kernel_file(std::filesystem::path(name) / "kernel.py", cwd, options);
  const std::string bytes = read_source(path, name);
  return parse_kernel_file(bytes, name, std::filesystem::canonical(path.parent_path()) / path.filename(),
                           options);
}

KernelFile parse_kernel_file(std::string_view bytes, const std::string& name,
                             const std::filesystem::path& path, const SourceOptions& options) {
  if (path.extension() == ".py") return parse_python_file(bytes, name, path);
  KernelFile kernel{.name = name,
                    .path = path,
                    .source = decode_source(bytes, name),
                    .include_dirs = options.include_dirs,
                    .defines = options.defines,
                    .options = options};
  const SplitSource parts = split_source(kernel.source);
  read_source_lines(parts, kernel);
  if (kernel.real_path.empty()) {
    read_header(parts.comments, read_definitions(parts.code, kernel), kernel);
  } else {
    read_in_place(parts.comments, kernel);
  }
  if (kernel.launches.empty()) {
    throw error_at(name, 1, "no `// launch:` line says how to run the kernel",
                   "start the file with lines such as:\n// op: softmax\n"
                   "// launch: softmax_rows<<<B * S, 256>>>(input, out, H)");
  }
  if (kernel.dtypes.empty()) kernel.dtypes = {Element::f32};
  return kernel;
}

KernelFile with_editable_text(const KernelFile& kernel, std::string_view text) {
  if (kernel.real_path.empty()) return parse_kernel_file(text, kernel.name, kernel.path, kernel.options);
  SourceOptions options = kernel.options;
  options.overrides[kernel.editable_path()] = text;
  return parse_kernel_file(kernel.header_text, kernel.name, kernel.path, options);
}

Bindings constants_for(const KernelFile& kernel, Element dtype) {
  Bindings all = kernel.constants;
  all["sizeof(scalar_t)"] = static_cast<std::int64_t>(size_of(dtype));
  for (const auto& [name, expression] : kernel.typed_constants)
    all[name] = expression.try_evaluate(all).value_or(0);
  return all;
}

}  // namespace grite::kernels
