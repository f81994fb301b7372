#include <cstddef>
#include <cstdint>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  grite::fuzz::GRITE_FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  return 0;
}
