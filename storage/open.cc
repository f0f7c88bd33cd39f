#include "storage/open.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "storage/damage.h"
#include "storage/file.h"
#include "storage/identity.h"
#include "storage/reader.h"
#include "storage/rocks/rocks_engine.h"
#include "storage/store.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;

// A copy of the identity row that can be read without opening RocksDB, which changes files. So a
// foreign store is refused untouched, even if it is damaged.
constexpr std::string_view kLabel = "OWNER";
constexpr size_t kLabelBytesMax = 4096;
// Damaged files go into a subfolder, because the data folder itself may be a mount point.
constexpr std::string_view kAsidePrefix = "damaged-";

std::vector<fs::path> DatabaseFiles(const fs::path& directory) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    const std::string name = entry.path().filename();
    if (name != "lost+found" && !name.starts_with(kLabel) && !name.starts_with(kAsidePrefix)) {
      files.push_back(entry.path());
    }
  }
  return files;
}

void MakeDirectory(const fs::path& directory) {
  if (fs::create_directories(directory)) File(directory / "..", O_RDONLY | O_DIRECTORY).Sync();
}

File Lock(const fs::path& directory, int kind) {
  File lock(directory, O_RDONLY | O_DIRECTORY);
  if (!lock.TryLock(kind)) {
    throw Error("the store {} is in use by another process; stop that one first",
                directory.string());
  }
  return lock;
}

enum class Found { kNothing, kNewKey, kStore };

Found Inspect(const fs::path& directory, const Chain& chain, ValidatorId owner) {
  if (!fs::exists(directory / kLabel)) {
    if (DatabaseFiles(directory).empty()) return Found::kNothing;
    throw UsageError(
        "{} holds files, but no {} file, so it is not a store; move them aside, or "
        "use another data folder",
        directory.string(), kLabel);
  }
  const std::string label = File(directory / kLabel, O_RDONLY).Read(kLabelBytesMax);
  const bool bound = CheckIdentity(label, "the store " + directory.string(), chain, owner);
  return bound ? Found::kStore : Found::kNewKey;
}

fs::path MoveAside(const fs::path& directory) {
  fs::path aside;
  int number = 0;
  do {
    aside = directory / fmt::format("{}{}", kAsidePrefix, ++number);
  } while (!fs::create_directory(aside));
  // Without CURRENT, what a crash leaves behind here cannot pass for a database.
  std::vector<fs::path> files = DatabaseFiles(directory);
  std::ranges::partition(files, [](const fs::path& file) { return file.filename() == "CURRENT"; });
  for (const fs::path& file : files) fs::rename(file, aside / file.filename());
  fs::copy_file(directory / kLabel, aside / kLabel);
  return aside;
}

OpenedStore Open(const fs::path& directory, const Chain& chain, ValidatorId owner,
                 uint64_t retain_bytes) {
  MakeDirectory(directory);
  const auto lock = std::make_shared<File>(Lock(directory, LOCK_EX));
  const auto create = [&](std::string loss) {
    OpenedStore opened{OpenRocks(directory, RocksMode::kCreate, lock).engine, std::move(loss)};
    Store::Format(*opened.engine, chain, owner, /*suspect=*/!opened.loss.empty());
    return opened;
  };

  // The label names the chain before a suspect store is made, and after a new key's. Whenever a
  // crash interrupts, the next start thus comes to the same judgement.
  const Found found = Inspect(directory, chain, owner);
  if (found == Found::kNothing) {
    ReplaceFile(directory / kLabel, IdentityOf(chain, owner));
    return create(fmt::format("the store {} was missing, and starts empty", directory.string()));
  }
  if (found == Found::kNewKey) {
    if (!DatabaseFiles(directory).empty()) MoveAside(directory);
    OpenedStore opened = create("");
    ReplaceFile(directory / kLabel, IdentityOf(chain, owner));
    return opened;
  }
  try {
    OpenedRocks rocks = OpenRocks(directory, RocksMode::kWrite, lock);
    Store store(*rocks.engine, chain, owner, retain_bytes);
    if (!rocks.log_is_short) return {std::move(rocks.engine)};
    // What is left is a sound store of an earlier time, like a restored copy.
    store.Write({{.suspect = true}}, /*sync=*/true);
    return {std::move(rocks.engine),
            fmt::format("the log of the store {} has lost synced writes from its end",
                        directory.string())};
  } catch (const StoreDamage& damage) {
    const fs::path aside = MoveAside(directory);
    return create(fmt::format("the store was damaged ({}), and starts empty; its files are in {}",
                              damage.cause(), aside.string()));
  }
}

// Gives the standard library's failures the type of our own.
auto Checked(const fs::path& directory, const auto& action) {
  try {
    return action();
  } catch (const fs::filesystem_error& error) {
    throw Error("cannot use the store {}: {}", directory.string(), error.what());
  }
}

}  // namespace

// The label is all that a new key's store needs: RocksDB is made at the first start.
void CreateStore(const fs::path& directory, const PublicKey& owner) {
  Checked(directory, [&] {
    MakeDirectory(directory);
    if (fs::exists(directory / kLabel) || !DatabaseFiles(directory).empty()) {
      throw UsageError("{} is not empty; a new key needs an empty data folder", directory.string());
    }
    ReplaceFile(directory / kLabel, IdentityOf(owner));
  });
}

bool IsStarted(const fs::path& directory) {
  return Checked(directory,
                 [&] { return fs::exists(directory) && !DatabaseFiles(directory).empty(); });
}

OpenedStore OpenStore(const fs::path& directory, const Chain& chain, ValidatorId owner,
                      uint64_t retain_bytes) {
  return Checked(directory, [&] { return Open(directory, chain, owner, retain_bytes); });
}

std::unique_ptr<const Engine> OpenStoreToRead(const fs::path& directory, const Chain& chain,
                                              ValidatorId owner) {
  return Checked(directory, [&]() -> std::unique_ptr<const Engine> {
    const auto lock = std::make_shared<File>(Lock(directory, LOCK_SH));
    const Found found = Inspect(directory, chain, owner);
    if (found == Found::kNothing) throw Error("there is no store in {}", directory.string());
    if (found == Found::kNewKey) return nullptr;
    OpenedRocks rocks = OpenRocks(directory, RocksMode::kRead, lock);
    if (rocks.log_is_short) throw StoreDamage("its log has lost synced writes from its end");
    CheckIdentity(Reader(*rocks.engine, chain).Identity().view(), "the store", chain, owner);
    return std::move(rocks.engine);
  });
}

}  // namespace bowhead
