// Input within the limits that is long, wide or intricate. tests/bench/limits_bench.cpp measures the cost.

#include "tests/reliability/limits/backlogs.h"
#include "tests/reliability/limits/capped.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"
#include "tests/support/text.h"

namespace grite::test {
namespace {

class Awkward : public testing::Test {
 protected:
  static constexpr int kLong = 3000;

  /// A walk that took 100 bytes of stack for each of `kLong` tasks would overflow this one.
  Reply on_small_stack(const Args& args) const {
    return capped(repo, args, {.cpu_seconds = 20, .stack_kib = 256});
  }

  Reply import(const std::string& backlog) const {
    write_file(box / "backlog.jsonl", backlog);
    return on_small_stack({"import", box / "backlog.jsonl"});
  }

  Args ready() const {
    Args names;
    const Reply list = on_small_stack({"task", "list", "--ready"});
    for (const Json& task : list.data.at("tasks")) names.push_back(task.at("aliases").at(0));
    return names;
  }

  /// `top` waits for all of the chain, and `first` for nothing.
  void work_on_chain(int top, int first, int second) const {
    const auto name = [](int number) { return fmt::format("t-{}", number); };
    EXPECT_EQ(ready(), Args{name(first)});
    EXPECT_THAT(on_small_stack({"task", "dep", "add", name(first), "--blocked-by", name(top)}),
                Fails(2, "cycle"));
    EXPECT_EQ(on_small_stack({"task", "dep", "tree", name(top)}).data.at("tasks").back().at("depth"),
              kLong - 1);
    EXPECT_THAT(on_small_stack({"claim", name(top)}), Exits(4));
    EXPECT_THAT(on_small_stack({"claim", "task"}), Exits(0));
    EXPECT_THAT(on_small_stack({"close", name(first)}), Exits(0));
    EXPECT_THAT(on_small_stack({"doctor"}), Exits(0));
    EXPECT_EQ(ready(), Args{name(second)});
  }

  Sandbox box;
  Checkout repo = box.repository().with("GRITE_NO_DAEMON", "1");
};

TEST_F(Awkward, AChainOfBlockersNeedsNoStack) {
  ASSERT_THAT(import(tied_backlog(kLong, [](int i) { return Ties{.blocker = i - 1}; })), Exits(0));
  work_on_chain(kLong - 1, 0, 1);
}

TEST_F(Awkward, AChainOfParentsNeedsNoStack) {
  ASSERT_THAT(import(tied_backlog(kLong, [](int i) { return Ties{.parent = i - 1}; })), Exits(0));
  work_on_chain(0, kLong - 1, kLong - 2);
}

TEST_F(Awkward, OnlyABlockerFromOutsideIsPassedDownALongLine) {
  // Two lines of parents, the even tasks and the odd. Each task also waits for the end of the even line.
  constexpr int kEvenEnd = 998;
  const auto ties = [](int i) { return Ties{.blocker = i < kEvenEnd ? kEvenEnd : -1, .parent = i - 2}; };
  ASSERT_THAT(import(tied_backlog(1000, ties)), Exits(0));
  EXPECT_EQ(ready(), Args{"t-998"});
  repo.ok({"close", "t-998"});
  EXPECT_THAT(ready(), testing::UnorderedElementsAre("t-996", "t-999"));
}

TEST_F(Awkward, ALongCycleOfParentsIsToldOnce) {
  const Reply reply = import(tied_backlog(kLong, [](int i) { return Ties{.parent = (i + 1) % kLong}; }));
  EXPECT_THAT(reply.data.at("warnings").dump(), testing::HasSubstr("can break (1)"));
}

TEST_F(Awkward, ATaskWithManyBlockersIsUnfoldedOnceInATree) {
  // t-0 waits for its twenty children, and ten tasks wait for it.
  const auto ties = [](int i) { return i > 20 ? Ties{.blocker = 0} : Ties{.parent = i > 0 ? 0 : -1}; };
  ASSERT_THAT(import(tied_backlog(31, ties)), Exits(0));
  const Json rows = repo.ok({"task", "dep", "tree"}).at("tasks");
  EXPECT_EQ(rows.size(), 10 + 10 + 20);
  EXPECT_EQ(std::ranges::count_if(rows, [](const Json& row) { return row.at("more").get<bool>(); }), 9);
}

TEST_F(Awkward, ThousandsOfLabelsCanBeGivenAndAskedFor) {
  const auto with_labels = [](Args args, int count) {
    while (count-- > 0) args.insert(args.end(), {"--label", std::to_string(count)});
    return args;
  };
  repo.create("All but one", with_labels({}, 1999));
  const std::string all = repo.create("All", with_labels({}, 2000));
  EXPECT_EQ(repo.ok(with_labels({"task", "list", "--label", "7"}, 1999)).at("tasks").size(), 2);
  EXPECT_EQ(repo.ok(with_labels({"claim", "task"}, 2000)).at("task").at("id"), all);
  EXPECT_THAT(repo.grite(with_labels({"claim", "task"}, 2000)), Exits(3));
}

TEST_F(Awkward, IntricateGlobsAreComparedUnderACap) {
  const Args stems = {repeated("*a", 2000), repeated("**/a/", 800) + "*", repeated("[[:", 1300),
                      repeated("[", 4000), "[" + repeated("ab", 2000) + "]"};
  for (std::size_t i = 0; i < stems.size(); ++i) {
    SCOPED_TRACE(stems[i].substr(0, 12));
    const Checkout clone = box.repository(std::to_string(i));
    const auto claim = [&](const std::string& actor, const std::string& ending) {
      return capped(clone, {"--actor", actor, "claim", "path", stems[i] + ending}, {.cpu_seconds = 2});
    };
    EXPECT_THAT(claim("one", "{0,1,2,3}{0,1,2,3}?.c"), Exits(0));
    EXPECT_THAT(claim("two", "{0,1,2,3}{0,1,2,3}?.h"), Exits(0));
    EXPECT_THAT(claim("three", "33x.?"), Exits(4));
  }
}

}  // namespace
}  // namespace grite::test
