#include "kernels/gpu/arena.h"

#include <gmock/gmock.h>

#include <cmath>

namespace grite::kernels::gpu {
namespace {

class Canaries : public testing::Test {
 protected:
  void SetUp() override { arena.pack({first, second}, 7); }
  std::byte* at(std::size_t buffer, std::ptrdiff_t byte) {
    return &arena.bytes()[arena.offset_of(buffer) + byte];
  }
  std::string overrun() const { return arena.find_overrun(names).value_or(Trap{}).message; }

  std::vector<std::byte> first = std::vector<std::byte>(12);
  std::vector<std::byte> second = std::vector<std::byte>(5);
  std::array<std::string_view, 2> names{"input", "out"};
  Arena arena;
};

TEST_F(Canaries, WritesWithinABufferComeBack) {
  *at(1, 4) = std::byte{9};
  EXPECT_EQ(overrun(), "");
  arena.unpack({first, second});
  EXPECT_EQ(second[4], std::byte{9});
}

TEST_F(Canaries, OneByteOnEitherSideIsSeen) {
  *at(1, 5) = std::byte{};
  EXPECT_THAT(overrun(),
              testing::HasSubstr("past the end of `out`, which has 5 bytes: from byte 5 to byte 5"));
  *at(0, -1) = std::byte{};
  EXPECT_THAT(overrun(), testing::HasSubstr("before the start of `input`"));
}

TEST_F(Canaries, ACopyFromOneToAnotherIsSeenForEverySeed) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    arena.pack({first, second}, seed);
    for (const Element element : {Element::f32, Element::f16, Element::bf16})
      EXPECT_TRUE(std::isnan(load(element, at(0, 12), 0))) << seed;
    std::copy_n(at(0, 12), 2, at(1, 12));
    EXPECT_NE(overrun(), "") << seed;
  }
}

}  // namespace
}  // namespace grite::kernels::gpu
