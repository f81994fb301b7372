#include "grite/import/rust_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <unordered_set>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/event/hash.h"
#include "grite/import/rust_chunk.h"
#include "grite/import/source_git.h"

namespace grite {
namespace {

constexpr const char* kRustMeta = "meta.json";

struct RustChunkFile {
  std::string_view blob;
  std::string_view path;
};

struct RustCommit {
  std::string_view id;
  bool has_parent = false;
  /// Those that no earlier commit has.
  std::vector<RustChunkFile> chunks;
};

/// `listing` has a line `ID PARENT...` for each commit. `changes` has a commit's id, then for each file
/// `:MODE MODE BLOB BLOB STATUS` and its path. The result points into both.
std::vector<RustCommit> rust_commits(std::string_view listing, std::string_view changes) {
  std::vector<RustCommit> commits;
  std::unordered_map<std::string_view, std::size_t> places;
  for (const std::string_view line : split(listing, '\n')) {
    const std::vector<std::string_view> ids = split(line, ' ');
    places[ids.front()] = commits.size();
    commits.push_back({.id = ids.front(), .has_parent = ids.size() > 1});
  }
  std::unordered_set<std::string_view> seen;
  for (std::size_t place = 0; !changes.empty();) {
    const std::string_view field = take_until(changes, '\0');
    if (!field.starts_with(':')) {
      place = places.at(field);
    } else if (const std::string_view path = take_until(changes, '\0'); path.ends_with(".bin")) {
      const std::string_view blob = split(field, ' ').at(3);
      if (seen.insert(blob).second) commits[place].chunks.push_back({blob, path});
    }
  }
  return commits;
}

/// Takes the next answer off the output of `git cat-file --batch`. Nothing unless it is a blob.
std::optional<std::string_view> take_blob(std::string_view& rest) {
  const std::vector<std::string_view> header = split(take_until(rest, '\n'), ' ');
  if (header.size() != 3) return std::nullopt;
  std::size_t size = 0;
  std::from_chars(header[2].data(), header[2].data() + header[2].size(), size);
  const std::string_view content = rest.substr(0, size);
  rest.remove_prefix(std::min(rest.size(), size + 1));
  return header[1] == "blob" ? std::optional(content) : std::nullopt;
}

class RustLogReader {
 public:
  /// `blobs` has, for each commit in turn, its meta.json and then its chunks.
  explicit RustLogReader(std::string_view blobs) : blobs_(blobs) {}

  RustLog read(const std::vector<RustCommit>& commits) && {
    for (const RustCommit& commit : commits) read_commit(commit);
    return std::move(log_);
  }

 private:
  void read_commit(const RustCommit& commit) {
    log_.commits.emplace_back(commit.id);
    std::string hash;
    attempt(kRustMeta, [&] { hash = chunk_hash_in(take_blob(blobs_), commit); });
    for (const RustChunkFile& file : commit.chunks) {
      const std::optional<std::string_view> chunk = take_blob(blobs_);
      if (!hash.empty()) attempt(file.path, [&] { read_chunk(chunk, file.path, hash); });
    }
    if (!hash.empty() && commit.chunks.empty() && !hashes_.contains(hash))
      fault(kRustMeta, "it names a chunk that the commit does not have");
  }

  std::string chunk_hash_in(std::optional<std::string_view> text, const RustCommit& commit) {
    if (!text) throw Error(Exit::bad_input, "the file is missing");
    const SortedJson meta = parse_json_record(trim(*text));
    if (meta.value("schema_version", SortedJson()) != 1)
      throw Error(Exit::bad_input, "its `schema_version` is not 1");
    const SortedJson hash = meta.value("chunk_hash", SortedJson());
    if (!hash.is_string() || !EventId::parse(hash.get<std::string>()))
      throw Error(Exit::bad_input, "its `chunk_hash` is not 64 hex digits");
    if (!commit.has_parent && meta.value("prev_wal", SortedJson()).is_string())
      fault(kRustMeta, "the commits before it are missing, as in a shallow clone");
    return hash;
  }

  void read_chunk(std::optional<std::string_view> chunk, std::string_view path, const std::string& hash) {
    if (!chunk) throw Error(Exit::bad_input, "git does not have the file's content, as in a partial clone");
    if (hash_of<EventId>(*chunk).hex() != hash)
      throw Error(Exit::bad_input, "the chunk was changed: its hash is not the `chunk_hash` of meta.json");
    hashes_.insert(hash);
    for (const SortedJson& item : decode_rust_chunk(*chunk)) {
      attempt(path, [&] {
        log_.events.push_back(rust_event_in_chunk(item));
        log_.events.back().place = std::ssize(log_.commits);
      });
    }
  }

  template <class Step>
  void attempt(std::string_view file, const Step& step) {
    try {
      step();
    } catch (const Error& error) {
      fault(file, error.what());
    }
  }

  void fault(std::string_view file, std::string cause) {
    log_.faults.push_back({std::ssize(log_.commits), to_utf8(file), std::move(cause)});
  }

  std::string_view blobs_;
  std::unordered_set<std::string> hashes_;
  RustLog log_;
};

}  // namespace

RustLog read_rust_log(const Repository& repository, const Environment& env, const std::string& tip) {
  const auto output = [&](std::vector<std::string> args, std::string input) {
    ProcessSpec spec = git_spec(repository, env, std::move(args));
    spec.input = std::move(input);
    // A partial clone would otherwise fetch what it lacks, and so be written to.
    spec.env.set("GIT_NO_LAZY_FETCH", "1");
    return source_git_output(std::move(spec), repository, "import the Rust grite's JSON export instead");
  };
  const std::string listing = output({"rev-list", "--topo-order", "--reverse", "--parents", tip, "--"}, "");
  const std::string changes = output(
      {"diff-tree", "--stdin", "-r", "-m", "-z", "--raw", "--root", "--no-renames", "--diff-filter=AMT"},
      listing);
  const std::vector<RustCommit> commits = rust_commits(listing, changes);
  std::string wanted;
  for (const RustCommit& commit : commits) {
    wanted += fmt::format("{}:{}\n", commit.id, kRustMeta);
    for (const RustChunkFile& file : commit.chunks) wanted.append(file.blob).append("\n");
  }
  const std::string blobs = output({"cat-file", "--batch", "--buffer"}, std::move(wanted));
  return RustLogReader(blobs).read(commits);
}

}  // namespace grite
