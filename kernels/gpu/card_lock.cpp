#include "kernels/gpu/card_lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "grite/os/file.h"
#include "grite/os/file_lock.h"

namespace grite::kernels::gpu {

CardLock::CardLock(const Host& host, Use use) {
  // The card's lock is that of the cache's folder, which eviction never removes. Losing the queue's file
  // would only let some cases overtake.
  const FileLock queue = FileLock::acquire(host.cache / "card-queue.lock");
  file_ = open_file(host.cache, O_RDONLY | O_DIRECTORY);
  while (::flock(file_.get(), use == Use::alone ? LOCK_EX : LOCK_SH) != 0) {
    if (errno != EINTR) throw file_error("lock", host.cache, errno);
  }
}

CardLock::~CardLock() {
  ::flock(file_.get(), LOCK_UN);
}

}  // namespace grite::kernels::gpu
