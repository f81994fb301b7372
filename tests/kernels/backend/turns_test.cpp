#include "kernels/backend/turns.h"

#include <gmock/gmock.h>

#include <thread>

namespace grite::kernels {
namespace {

struct HangsFromThree final : Program {
  bool is_serial() const override { return true; }
  std::optional<Trap> run(Execution& execution) override {
    seeds.push_back(execution.seed);
    return execution.seed < 3 ? std::nullopt : std::optional(Trap{Fault::hang});
  }

  std::vector<std::uint64_t> seeds;
};

TEST(Turns, CasesRunInOrderAndNoneAfterATrap) {
  HangsFromThree program;
  Turns turns(program);
  {
    std::array<std::jthread, 12> threads;
    for (std::size_t i = threads.size(); i-- > 0;) {
      threads[i] = std::jthread([&, i] {
        Turns::Turn turn(turns, i);
        Execution execution{.seed = i};
        if (!turn.run(execution)) turn.passed();
      });
    }
  }
  EXPECT_THAT(program.seeds, testing::ElementsAre(0, 1, 2, 3));
}

}  // namespace
}  // namespace grite::kernels
