#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "storage/signed_round.h"
#include "tests/storage/fixture.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string ReadFile(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  return contents.str();
}

void FlipBit(const fs::path& path, size_t offset) {
  std::string contents = ReadFile(path);
  contents.at(offset) ^= 0x10;
  std::ofstream(path) << contents;
}

// Lowers one of this process's limits for a scope.
class Limit {
 public:
  Limit(int resource, rlim_t value) : resource_(resource) {
    getrlimit(resource, &before_);
    const rlimit lowered{value, before_.rlim_max};
    setrlimit(resource, &lowered);
  }
  ~Limit() { setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

class OpenTest : public StoreTest {
 protected:
  // Leaves a closed store with rows in table files, in blob files and in the log.
  OpenTest() {
    Open();
    Grow(40);
    Open();
    Grow(40);
    Close();
  }

  fs::path FileOf(std::string_view extension) const {
    for (const fs::path& file : fs::directory_iterator(directory_)) {
      if (file.extension() == extension) return file;
    }
    throw Error("there is no {} file", extension);
  }
  fs::path Manifest() const {
    const std::string current = ReadFile(directory_ / "CURRENT");
    return directory_ / current.substr(0, current.find('\n'));
  }
  std::map<fs::path, std::string> Contents() const {
    std::map<fs::path, std::string> files;
    for (const fs::path& file : fs::directory_iterator(directory_)) files[file] = ReadFile(file);
    return files;
  }
  void ExpectStartsEmpty(std::string_view cause) {
    EXPECT_THAT(ErrorOf([&] { OpenStoreToRead(directory_, chain_, kOwner); }), HasSubstr(cause));
    EXPECT_THAT(Open(), HasSubstr(cause));
    EXPECT_TRUE(fs::exists(directory_ / "damaged-1" / "IDENTITY"));
    EXPECT_EQ(Open(), "");
    EXPECT_TRUE(store_->Recover().suspect);
    EXPECT_EQ(store_->last_commit(), CommitIndex(0));
  }
  void ExpectNothingLost() {
    EXPECT_EQ(Open(), "");
    EXPECT_FALSE(store_->Recover().suspect);
    ExpectWhole();
  }
};

TEST_F(OpenTest, RefusesASecondOpener) {
  Open();
  EXPECT_THAT(ErrorOf([&] { OpenStore(directory_, chain_, kOwner, 1); }), HasSubstr("in use"));
  EXPECT_THAT(ErrorOf([&] { OpenStoreToRead(directory_, chain_, kOwner); }), HasSubstr("in use"));
  ExpectNothingLost();
}

TEST_F(OpenTest, RefusesAnotherChainOwnerOrFormatUntouchedEvenIfDamaged) {
  fs::remove(FileOf(".log"));
  const auto before = Contents();
  EXPECT_THAT([&] { OpenStore(directory_, MakeChain(32), kOwner, 1); },
              testing::ThrowsMessage<UsageError>(HasSubstr("another chain")));
  EXPECT_THAT([&] { OpenStore(directory_, chain_, ValidatorId(1), 1); },
              testing::ThrowsMessage<UsageError>(HasSubstr("another key")));
  EXPECT_THROW(CreateStore(directory_, KeyOf(kOwner).public_key()), UsageError);
  EXPECT_TRUE(Contents() == before);

  std::ofstream(directory_ / "OWNER") << "format: 2\nnew_field: 1\n";
  EXPECT_THAT(ErrorOf([&] { Open(); }), HasSubstr("has format 2"));
}

TEST_F(OpenTest, LeavesAFolderOfOtherFilesAlone) {
  directory_ = root_ / "home";
  fs::create_directory(directory_);
  std::ofstream(directory_ / "notes.txt") << "mine";
  EXPECT_THAT(ErrorOf([&] { Open(); }), HasSubstr("not a store"));
  EXPECT_EQ(Contents().size(), 1);
}

TEST_F(OpenTest, ReadingChangesNoFile) {
  const auto before = Contents();
  EXPECT_NE(OpenStoreToRead(directory_, chain_, kOwner), nullptr);
  EXPECT_TRUE(Contents() == before);
}

TEST_F(OpenTest, MissingStoreStartsSuspect) {
  fs::remove_all(directory_);
  fs::create_directories(directory_ / "lost+found");
  EXPECT_THAT(Open(), HasSubstr("was missing"));
  EXPECT_TRUE(store_->Recover().suspect);
}

TEST_F(OpenTest, TornUnsyncedTailHeals) {
  Open();
  Grow(1);
  store_->Write({History(chain_).NextRound(100)}, false);
  Close();
  fs::resize_file(FileOf(".log"), fs::file_size(FileOf(".log")) - 20);
  ExpectNothingLost();
}

// The file's length reached the disk, and the last of its contents did not.
TEST_F(OpenTest, UnsyncedTailThatEndsInZerosHeals) {
  Open();
  Grow(1);
  store_->Write({History(chain_).NextRound(100)}, false);
  Close();
  const size_t size = fs::file_size(FileOf(".log"));
  fs::resize_file(FileOf(".log"), size - 20);
  fs::resize_file(FileOf(".log"), size);
  EXPECT_NE(OpenStoreToRead(directory_, chain_, kOwner), nullptr);
  ExpectNothingLost();
}

TEST_F(OpenTest, LogCutShortOfASyncedWriteKeepsTheRestButIsSuspect) {
  fs::resize_file(FileOf(".log"), fs::file_size(FileOf(".log")) / 2);
  EXPECT_THAT(Open(), HasSubstr("lost synced writes"));
  EXPECT_EQ(Open(), "");
  const Recovered recovered = store_->Recover();
  EXPECT_TRUE(recovered.suspect);
  EXPECT_EQ(recovered.checkpoint.state.digest, commits_.at(store_->last_commit())->digest);
}

TEST_F(OpenTest, NoFlippedBitInTheLogPassesSilently) {
  const fs::path copy = root_ / "copy";
  fs::copy(directory_, copy);
  const size_t size = fs::file_size(FileOf(".log"));
  // The first record's checksum, length and type, and places further on.
  for (const size_t offset : {size_t{0}, size_t{4}, size_t{5}, size_t{6}, size / 2, size - 1}) {
    FlipBit(FileOf(".log"), offset);
    EXPECT_NE(Open(), "") << "offset " << offset;
    EXPECT_TRUE(store_->Recover().suspect);
    Close();
    fs::remove_all(directory_);
    fs::copy(copy, directory_);
  }
}

TEST_F(OpenTest, DeletedLogIsMovedAside) {
  fs::remove(FileOf(".log"));
  ExpectStartsEmpty("log is missing");
}

TEST_F(OpenTest, DeletedTableFileIsMovedAside) {
  fs::remove(FileOf(".sst"));
  ExpectStartsEmpty("No such file");
}

TEST_F(OpenTest, DeletedBlobFileIsMovedAside) {
  fs::remove(FileOf(".blob"));
  ExpectStartsEmpty("missing or cut short");
}

TEST_F(OpenTest, ManifestThatLostTheFlushOfAStartIsMovedAside) {
  fs::resize_file(Manifest(), fs::file_size(Manifest()) - 1);
  ExpectStartsEmpty("is cut short");
}

TEST_F(OpenTest, ManifestThatLostALaterFlushIsMovedAside) {
  Open();
  const size_t unflushed = fs::file_size(Manifest());
  for (const fs::path log = FileOf(".log"); fs::exists(log);) Grow(1, 100'000);
  Grow(1);
  Close();
  fs::resize_file(Manifest(), unflushed);
  ExpectStartsEmpty("is cut short");
}

TEST_F(OpenTest, RecordOfAnEarlierAndLongerManifestIsIgnored) {
  const int64_t earlier = Watermark::Read(directory_ / "FLUSHED");
  Open();
  Close();
  Watermark(directory_ / "FLUSHED").Set(earlier + 1'000'000);
  ExpectNothingLost();
}

TEST_F(OpenTest, PartialCopyOfTheManifestIsIgnored) {
  std::ofstream(Manifest().string() + ".part") << ReadFile(Manifest()).substr(0, 100);
  ExpectNothingLost();
}

TEST_F(OpenTest, FlippedBitInAPayloadIsNeverServed) {
  FlipBit(FileOf(".blob"), ReadFile(FileOf(".blob")).find("....."));
  Open();
  EXPECT_THAT(ErrorOf([&] { Ask({.references = {blocks_.begin()->first}}); }),
              HasSubstr("the store is damaged"));
}

TEST_F(OpenTest, LackOfDescriptorsIsAnErrorAndNotALoss) {
  int errors = 0;
  for (rlim_t descriptors = 4; descriptors < 24; ++descriptors) {
    const Limit limit(RLIMIT_NOFILE, descriptors);
    errors += ErrorOf([&] { EXPECT_EQ(Open(), ""); }) != "no error" ? 1 : 0;
    Close();
  }
  EXPECT_GT(errors, 0);
  ExpectNothingLost();
}

TEST_F(OpenTest, FailingWritesAreAnErrorAndNotALoss) {
  std::signal(SIGXFSZ, SIG_IGN);
  {
    const Limit limit(RLIMIT_FSIZE, 1000);
    EXPECT_THAT(ErrorOf([&] { Open(); }), HasSubstr("cannot open the store"));
  }
  Open();
  {
    const Limit limit(RLIMIT_FSIZE, 1000);
    EXPECT_THAT(ErrorOf([&] { store_->Write({History(chain_).NextRound(1)}, true); }),
                HasSubstr("cannot write to the store"));
    Close();
  }
  ExpectNothingLost();
}

TEST_F(StoreTest, SignedRoundOnlyRisesAndReadsAsZeroIfUnreadable) {
  const fs::path path = root_ / "signed-round";
  EXPECT_EQ(SignedRoundFile(path).round(), Round(0));
  SignedRoundFile(path).Raise(Round(1234));
  SignedRoundFile(path).Raise(Round(7));
  EXPECT_EQ(SignedRoundFile(path).round(), Round(1234));
  std::ofstream(path, std::ios::in) << '1';
  EXPECT_EQ(SignedRoundFile(path).round(), Round(0));
  SignedRoundFile(path).Raise(Round(7));
  EXPECT_EQ(SignedRoundFile(path).round(), Round(7));
  EXPECT_THROW(SignedRoundFile(root_ / "absent" / "signed-round"), Error);
}

}  // namespace
}  // namespace bowhead
