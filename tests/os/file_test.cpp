#include "grite/os/file.h"

#include <gmock/gmock.h>

#include "grite/os/file_lock.h"
#include "tests/support/scratch.h"

namespace grite {
namespace {

TEST(File, ReplacingChangesContentAndStampAndLeavesNothingElse) {
  const test::Scratch scratch;
  replace_file(scratch / "file", "old");
  const FileStamp before = stamp_file(scratch / "file");
  replace_file(scratch / "file", "new", {.sync = true});
  EXPECT_EQ(read_file(scratch / "file"), "new");
  EXPECT_NE(stamp_file(scratch / "file"), before);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(File, ErrorNamesThePathAndTheCause) {
  const test::Scratch scratch;
  EXPECT_EQ(read_file_if_exists(scratch / "absent"), std::nullopt);
  EXPECT_THAT([&] { read_file(scratch / "absent"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("/absent: No such file")));
}

TEST(FileLock, ExcludesEvenItsOwnProcessUntilDestroyed) {
  const test::Scratch scratch;
  {
    const FileLock held = FileLock::acquire(scratch / "lock");
    EXPECT_FALSE(FileLock::try_acquire(scratch / "lock"));
  }
  EXPECT_TRUE(FileLock::try_acquire(scratch / "lock"));
}

}  // namespace
}  // namespace grite
