#pragma once

#include <cstddef>
#include <span>

// This process's standard streams.

namespace grite {

/// A closed standard stream would otherwise be the next file opened, and output would go into it.
void occupy_standard_streams();

/// Reads some, and returns how much: 0 at the end. Throws Error.
std::size_t read_standard_input(std::span<char> buffer);

/// The columns of the terminal on standard output, or 0 if there is none.
std::size_t terminal_width();

}  // namespace grite
