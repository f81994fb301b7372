#pragma once

#include <string>
#include <vector>

#include "grite/commands/context.h"
#include "kernels/oracle/verify.h"

// What a `kernel` command line asks for. Failures throw Error.

namespace grite::kernels {

/// Its cache is $GRITE_CACHE, else the user's cache folder, else a private one in the temporary folder.
Host host_of(const Context& context);

SourceOptions source_options_of(const Context& context);
VerifyOptions verify_options_of(const Context& context);

/// `kernel` with the dtypes of --dtype, if there are any, in place of its own.
KernelFile with_chosen_dtypes(const Context& context, KernelFile kernel);

/// The files and corpus folders that were named, and the kernels under the other folders that were, in order.
std::vector<std::string> kernel_names_of(const Context& context);
std::vector<std::string> kernel_names_of(const Context& context, const std::vector<std::string>& given);

/// How many of `count` kernels to judge at once. It sets `options.threads` to the share of each.
unsigned share_cores(std::size_t count, VerifyOptions& options);

/// The command line that runs the failure's case again, from the same directory.
std::string replay_command(const Context& context, const std::string& file, const Failure& failure);

}  // namespace grite::kernels
