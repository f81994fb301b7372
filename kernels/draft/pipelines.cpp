#include <algorithm>
#include <set>

#include "kernels/draft/sites.h"

namespace grite::kernels::drafting {
namespace {

std::set<std::string> buffers_of(const Site& site) {
  std::set<std::string> buffers;
  for (const Actual& actual : site.actuals) {
    if (!actual.buffer.empty()) buffers.insert(actual.buffer);
  }
  return buffers;
}

bool feeds(const Site& earlier, const Site& later) {
  const std::set<std::string> used = buffers_of(later);
  return std::ranges::any_of(earlier.actuals, [&](const Actual& actual) {
    return actual.is_written && used.contains(actual.buffer);
  });
}

bool leads_to(const std::vector<int>& outer, const std::vector<int>& inner) {
  return outer.size() <= inner.size() && std::equal(outer.begin(), outer.end(), inner.begin());
}

/// The launches of each way through the function that ends in a branch with no further launches in it.
std::vector<std::vector<Site>> ways_through(const std::vector<Site>& sites) {
  std::vector<std::vector<Site>> ways;
  std::set<std::vector<int>> seen;
  for (const Site& end : sites) {
    const auto goes_further = [&](const Site& other) {
      return other.branches != end.branches && leads_to(end.branches, other.branches);
    };
    if (std::ranges::any_of(sites, goes_further) || !seen.insert(end.branches).second) continue;
    std::ranges::copy_if(sites, std::back_inserter(ways.emplace_back()),
                         [&](const Site& site) { return leads_to(site.branches, end.branches); });
  }
  return ways;
}

/// Launches belong together if one uses what another wrote. One that takes just the buffers of an earlier
/// one is another version of it, as in a benchmark.
void add_pipelines(const Routine& host, const std::vector<Site>& way, std::vector<Pipeline>& pipelines) {
  std::vector<std::size_t> group(way.size());
  std::size_t first = 0;
  for (std::size_t i = 0; i < way.size(); ++i) {
    group[i] = i;
    const std::set<std::string> buffers = buffers_of(way[i]);
    for (std::size_t j = first; j < i; ++j) {
      if (buffers.size() > 1 && buffers == buffers_of(way[j])) first = i;
    }
    for (std::size_t j = first; j < i; ++j) {
      if (feeds(way[j], way[i])) std::ranges::replace(group, std::size_t{group[j]}, i);
    }
  }
  for (std::size_t i = 0; i < way.size(); ++i) {
    Pipeline pipeline{&host};
    for (std::size_t j = 0; j < way.size(); ++j) {
      if (group[j] == i) pipeline.sites.push_back(way[j]);
    }
    if (!pipeline.sites.empty()) pipelines.push_back(std::move(pipeline));
  }
}

}  // namespace

std::vector<Pipeline> find_pipelines(const Program& program) {
  std::vector<Pipeline> pipelines;
  std::set<const Routine*> launched;
  for (const Routine& host : program.routines) {
    if (host.is_kernel) continue;
    const std::vector<Site> sites = find_sites(program, host);
    for (const Site& site : sites) launched.insert(site.kernel);
    for (const std::vector<Site>& way : ways_through(sites)) add_pipelines(host, way, pipelines);
  }
  for (const Routine& kernel : program.routines) {
    if (kernel.is_kernel && !launched.contains(&kernel))
      pipelines.push_back({.sites = {imagined_site(program, kernel)}});
  }
  return pipelines;
}

}  // namespace grite::kernels::drafting
