#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

// The little that the gate knows of how sm_70 and later encode an instruction, in 16 bytes. NVIDIA does not
// publish it.

namespace grite::kernels::gate {

std::int64_t instruction_count(std::string_view code);

/// Without the branch to itself and the NOPs that end every kernel.
std::string_view without_padding(std::string_view code);

/// With zeros for immediate operands, address offsets and scheduling bits.
std::string without_numbers(std::string_view code);

/// Constant bank 4 is a table of the addresses of `__device__` variables and of the driver's functions, each
/// of this size.
constexpr std::uint64_t kAddressBytes = 8;

/// The offsets of the entries that `code` reads, if that is certain. `functions` has those of the functions.
std::optional<std::set<std::uint64_t>> loaded_addresses(std::string_view code,
                                                        const std::set<std::uint64_t>& functions);

/// Makes `code` read each entry at the offset that `places` gives for it.
void move_addresses(std::string& code, const std::map<std::uint64_t, std::uint64_t>& places);

}  // namespace grite::kernels::gate
