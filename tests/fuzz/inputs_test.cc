#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "fuzz/target.h"

namespace bowhead {
namespace {

class Fuzz : public ::testing::TestWithParam<const FuzzTarget*> {};

TEST_P(Fuzz, EverySeedGetsPastTheChecks) {
  const std::vector<std::string> seeds = GetParam()->seeds();
  ASSERT_FALSE(seeds.empty());
  for (size_t i = 0; i < seeds.size(); ++i) {
    EXPECT_NO_THROW(EXPECT_GT(GetParam()->run(seeds[i]), 0)) << "seed " << i;
  }
}

// A kept input is named after its target, as in fuzz/inputs/replica-what-it-found.
TEST(KeptInputs, FindNoFault) {
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator("fuzz/inputs")) {
    const std::string name = file.path().filename();
    std::ifstream stream(file.path(), std::ios::binary);
    const std::string input(std::istreambuf_iterator<char>(stream), {});
    EXPECT_NO_THROW(FindFuzzTarget(name.substr(0, name.find('-'))).run(input)) << name;
    ++count;
  }
  EXPECT_GT(count, 0);
}

INSTANTIATE_TEST_SUITE_P(EveryTarget, Fuzz, ::testing::ValuesIn(kFuzzTargets),
                         [](const auto& test) { return std::string(test.param->name); });

}  // namespace
}  // namespace bowhead
