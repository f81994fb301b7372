#pragma once

#include <array>
#include <csetjmp>
#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/backend/worker_link.h"

// How the worker says what went wrong. Its fibers cannot be unwound, so a fault ends the process, or
// abandons them if there is a `resume_point`.

namespace grite::kernels::cpu {

using Index = std::array<std::uint32_t, 3>;
/// An address within an instruction of the candidate, from its module's start. 0 if it is unknown.
using Site = std::uint32_t;

extern "C" {
// NOLINTBEGIN(readability-identifier-naming): CUDA's names.
extern Index threadIdx, blockIdx, blockDim, gridDim;
// NOLINTEND(readability-identifier-naming)
}

/// The line to the judge, made on first use.
WorkerLink& judge();

/// If it is set, `blame_thread` answers the job and jumps there.
extern std::jmp_buf* resume_point;

/// The index of the element that is `rank`th when x changes fastest.
Index index_at(std::uint64_t rank, const Index& extent);
/// `5`, or `(5, 1)` in two dimensions.
std::string format_index(const Index& index, const Index& extent);
/// A mark that the judge turns into ` on line N`.
std::string on_line(Site site);

/// `thread 5 of block 2 WHAT on line N REST`, of the thread that ran last.
[[noreturn]] void blame_thread(Fault fault, std::string_view what, Site site, std::string_view rest = {});
[[noreturn]] void need_gpu(std::string_view feature);

}  // namespace grite::kernels::cpu
