#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace grite::kernels::extract {

/// Code that is not the user's own, so that its headers are not read. Lists are as for `matches`.
struct Library {
  enum class Supply : std::uint8_t {
    everywhere,
    gpu_only,
    /// Where -I leads to its headers.
    on_request,
    /// It is made for host code.
    never,
  };

  std::string_view title;
  Supply supply = Supply::never;
  std::string_view headers;
  /// Each is the library's where `::` follows it.
  std::string_view namespaces;
  /// Each is the library's, unless the user's code declares it.
  std::string_view names;
  /// Included wherever it is used, since the header that brought these in may have been left out.
  std::string_view entry_headers;
  /// Those of `headers` that device code cannot include.
  std::string_view host_headers;
};

std::span<const Library> libraries();
const Library* library_of_header(std::string_view header);

/// Of C, C++, the system or the CUDA runtime. The back ends give device code what it may use of them.
bool is_system_header(std::string_view header);
/// The header that device code needs for `std::NAME`, or nothing.
std::string_view standard_header_of(std::string_view name);
/// Whether only host code has it. `is_standard`: it may be in `std`.
bool is_host_name(std::string_view name, bool is_standard);

}  // namespace grite::kernels::extract
