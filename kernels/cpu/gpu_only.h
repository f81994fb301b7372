#pragma once

#include <optional>
#include <string>
#include <string_view>

// What a kernel uses that the CPU cannot run. `code` is a preprocessor's output, as for `own_words`.

namespace grite::kernels::cpu {

bool has_inline_assembly(std::string_view code);

/// In words, the first thing that the code names and only a GPU has. The name may be the kernel's own, so
/// this only explains why code did not compile.
std::optional<std::string> gpu_only_feature(std::string_view code);

/// The same for a header that the preprocessor, by what it `said`, did not find.
std::optional<std::string> gpu_only_header(std::string_view said);

}  // namespace grite::kernels::cpu
