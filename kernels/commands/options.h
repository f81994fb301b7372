#pragma once

#include <vector>

#include "grite/commands/command.h"

// The options that several `kernel` commands take. request.h reads them.

namespace grite::kernels {

constexpr Parameter kBackendOption{
    "--backend", Type::choice, "auto|gpu|cpu",
    "Where to run; auto takes a GPU if there is one, and adds the CPU's checks"};
constexpr Parameter kOpOption{"--op", Type::word, "NAME|FILE", "The op, in place of the file's `op:` line"};
constexpr Parameter kDtypeOption{"--dtype", Type::choice, "f32|f16|bf16",
                                 "A dtype, in place of the file's `dtypes:` line", Occurs::any};
constexpr Parameter kIncludeOption{"-I", Type::file, "DIR", "A folder to search for headers", Occurs::any};
constexpr Parameter kDefineOption{"-D", Type::word, "MACRO", "A macro, as NAME or NAME=VALUE", Occurs::any};

/// `own`, and then all of the above.
inline std::vector<Parameter> with_kernel_options(std::vector<Parameter> own) {
  own.insert(own.end(), {kBackendOption, kOpOption, kDtypeOption, kIncludeOption, kDefineOption});
  return own;
}

}  // namespace grite::kernels
