#include "grite/engine/combiner.h"

#include <utility>

namespace grite {

void Combiner::run(Job& job) {
  Ticket ticket{job};
  std::unique_lock lock(mutex_);
  queue_.push_back(&ticket);
  ticket.wake.wait(lock, [&] { return ticket.served || !busy_; });
  if (ticket.served) return;

  busy_ = true;
  const std::vector<Ticket*> batch = std::exchange(queue_, {});
  lock.unlock();
  std::vector<Job*> jobs;
  jobs.reserve(batch.size());
  for (Ticket* waiting : batch) jobs.push_back(&waiting->job);
  try {
    serve_(jobs);
  } catch (...) {
    for (Job* unlucky : jobs) {
      if (!unlucky->answered()) unlucky->error = std::current_exception();
    }
  }

  lock.lock();
  busy_ = false;
  if (!queue_.empty()) queue_.front()->wake.notify_one();
  for (Ticket* waiting : batch) {
    waiting->served = true;
    waiting->wake.notify_one();
  }
}

}  // namespace grite
