#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "kernels/format/kernel_file.h"

// Kernels in Python: a file with `run(inputs)`, or a folder of gpuemu's corpus.

namespace grite::kernels {

/// Whether it is a folder that holds a kernel.py and its meta.json.
bool is_corpus_folder(const std::filesystem::path& path);

/// Whether a .py file says that it is a kernel, by an `# op:` line or a meta.json. It is read, never run.
bool declares_python_kernel(const std::filesystem::path& path);

/// As `parse_kernel_file`. The header's lines take precedence over a meta.json beside a kernel.py.
KernelFile parse_python_file(std::string_view bytes, const std::string& name,
                             const std::filesystem::path& path);

}  // namespace grite::kernels
