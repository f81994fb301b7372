#include "tests/harness/repair/project.h"

namespace grite::test {
namespace {

/// With a byte order mark and CRLF.
std::string relu_saved_on_windows(const std::string& floor) {
  return "\xEF\xBB\xBF// op: relu\r\n"
         "// launch: k<<<(B * S * H + 255) / 256, 256>>>(input, out, B * S * H)\r\n"
         "__global__ void k(const float* x, float* y, int n) {\r\n"
         "  int i = blockIdx.x * blockDim.x + threadIdx.x;\r\n"
         "  if (i < n) y[i] = fmaxf(x[i], " +
         floor + ");\r\n}\r\n";
}

TEST(Repair, AFixByTheSearchKeepsTheByteOrderMarkAndTheLineEnds) {
  Sandbox box;
  const Checkout repo = box.repository();
  repo.commit("k/bad.cu", relu_saved_on_windows("1.0f"));

  const Reply reply = repo.grite({"repair", "k", "--backend", "cpu"});
  ASSERT_EQ(reply.exit, 0) << reply;
  EXPECT_THAT(repo.git({"diff", "--numstat", "HEAD", "grite/repair"}), testing::StartsWith("1\t1\t"));
  EXPECT_THAT(repo.git({"show", "grite/repair:k/bad.cu"}), testing::HasSubstr(";\r\n}"));
}

}  // namespace
}  // namespace grite::test
