#include "harness/repair/outcome.h"

namespace grite::harness {

std::map<std::string, Ticket> tickets_by_kernel(const Backlog& backlog, const Survey& kernels,
                                                const std::vector<Family>& families,
                                                const Workplace& worktree, const Plan& plan,
                                                Progress& progress) {
  std::map<std::string, Ticket> tickets = backlog.tickets();
  for (const Family& family : families) {
    const auto shared = tickets.extract(family.path);
    if (shared.empty()) continue;
    const Ticket& ticket = shared.mapped();
    Survey again;
    for (const std::string& kernel : family.kernels) {
      const auto surveyed = kernels.find(kernel);
      if (surveyed == kernels.end()) continue;
      if (surveyed->second.kind == Diagnosis::Kind::wrong) {
        again[kernel] = {};
        tickets[kernel] = ticket;
      } else if (surveyed->second.kind == Diagnosis::Kind::right && !ticket.verification.empty() &&
                 reported_case(ticket.task.report, kernel)) {
        // An earlier run mended it.
        (tickets[kernel] = ticket).task.closed = true;
      }
    }
    if (!ticket.fixed()) continue;
    survey_by_oracle(again, worktree, plan, progress);
    Words wrong;
    for (const auto& [kernel, diagnosis] : again) {
      tickets[kernel].still_fails = diagnosis.kind != Diagnosis::Kind::right;
      if (tickets[kernel].still_fails) wrong.push_back(kernel);
    }
    if (!wrong.empty()) backlog.reopen_for(family.path, wrong);
  }
  return tickets;
}

}  // namespace grite::harness
