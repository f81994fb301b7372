#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kernels/format/element.h"
#include "kernels/format/expression.h"

namespace grite::kernels {

/// `// launch: CALLEE<<<grid, block, shared>>>(ARGUMENTS)`
struct Launch {
  /// Both as written, for the compiler to read: `reduce<scalar_t, 256>` and `input, out, H`.
  std::string callee;
  std::string arguments;
  std::array<Expression, 3> grid;
  std::array<Expression, 3> block;
  std::optional<Expression> shared_bytes;
  int line = 0;
};

/// `// scratch: float partial[B * S]`
struct Scratch {
  std::string name;
  /// Absent: `scalar_t`.
  std::optional<Element> element;
  Expression count;
  int line = 0;
};

/// `// requires: H % 4 == 0`
struct Requirement {
  Expression condition;
  int line = 0;
  /// As written, before macros were expanded.
  std::string text;
};

struct SourceOptions {
  std::vector<std::filesystem::path> include_dirs;
  std::vector<std::string> defines;
  /// Texts that stand for files on disk, by the paths that KernelFile has in `real_path` and `headers`. Only
  /// a kernel with a `source:` line takes them.
  std::map<std::filesystem::path, std::string> overrides;
};

/// What only a kernel in Python has. All of it comes from a meta.json.
struct PythonKernel {
  /// The keys of `inputs`. Empty: the names of the op's tensors.
  std::vector<std::string> input_names;
  bool needs_gpu = false;
  /// Absolute, and set by hand. They have no part in a verdict.
  std::map<Element, double> tolerances;
};

/// A candidate: device code, and the header lines that say how to run it.
struct KernelFile {
  /// As the user named it, for messages, and absolute, for local headers.
  std::string name;
  std::filesystem::path path;
  /// All of it, in UTF-8 with line feeds. Its lines are numbered as in the file. With a `source:` line,
  /// it is what the launches reach in the real file and its headers, with `#line` directives.
  std::string source;
  /// Absolute folders of -I, and the `NAME` or `NAME=VALUE` of -D.
  std::vector<std::filesystem::path> include_dirs;
  std::vector<std::string> defines;

  /// A name or a file. Empty if the header has none.
  std::string op;
  int op_line = 0;
  std::vector<Element> dtypes;
  std::vector<Launch> launches;
  std::vector<Requirement> requirements;
  std::vector<Scratch> scratch;
  std::vector<std::string> zeroed;
  /// The integer macros and constants of the file, its local headers and -D, which header lines may use.
  Bindings constants;
  /// The text of each local header that it reaches, by absolute path. A cache's key must cover them.
  std::map<std::filesystem::path, std::string> headers;
  /// Constants that depend on `sizeof(scalar_t)`, each after those that it uses.
  std::vector<std::pair<std::string, Expression>> typed_constants;
  int zeroed_line = 0;
  /// Present if `source` is Python. It then has no launches.
  std::optional<PythonKernel> python;

  /// The file that `source:` names: canonical, as messages name it, and all its text in UTF-8 with line
  /// feeds. Empty without that line.
  std::filesystem::path real_path;
  std::string real_name;
  std::string real_text;
  int source_line = 0;
  /// With a `source:` line, the text of the file at `path`.
  std::string header_text;
  /// As it was read with, without what its `include:` and `define:` lines add.
  SourceOptions options;
  /// With a `source:` line, one of `headers` that is to be edited in place of the real file. Mostly empty.
  std::filesystem::path edited_header;

  /// The file that holds the kernel's code, and its text.
  const std::filesystem::path& editable_path() const {
    return real_path.empty() ? path : edited_header.empty() ? real_path : edited_header;
  }
  const std::string& editable_text() const {
    return real_path.empty() ? source : edited_header.empty() ? real_text : headers.at(edited_header);
  }
  /// That file, as messages name it.
  const std::string& code_name() const { return real_path.empty() ? name : real_name; }
};

/// Throws Error (bad input) as `NAME:LINE: cause`. A relative `name` is taken from `cwd`.
KernelFile read_kernel_file(const std::string& name, const std::filesystem::path& cwd,
                            const SourceOptions& options);

/// The same for bytes that need not be on disk, such as a mutant of the file at `path`.
KernelFile parse_kernel_file(std::string_view bytes, const std::string& name,
                             const std::filesystem::path& path, const SourceOptions& options);

/// Of the files that were found in a folder, drops those that have no header lines, if others have a
/// `source:` line: they are the real sources, and host code.
void drop_plain_sources(std::vector<std::string>& names, const std::filesystem::path& cwd);

/// `kernel` with `text` for its editable_text(). Throws as parse_kernel_file.
KernelFile with_editable_text(const KernelFile& kernel, std::string_view text);

/// Its `constants`, `sizeof(scalar_t)`, and its `typed_constants`, with 0 for one that has no value.
Bindings constants_for(const KernelFile& kernel, Element dtype);

}  // namespace grite::kernels
