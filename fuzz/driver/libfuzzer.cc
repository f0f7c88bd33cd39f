#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>

#include "fuzz/target.h"

namespace {

const bowhead::FuzzTarget& Target() {
  return **std::ranges::find(bowhead::kFuzzTargets, std::string_view(BOWHEAD_FUZZ_TARGET),
                             &bowhead::FuzzTarget::name);
}

}  // namespace

// An empty corpus folder on the command line gets the seeds.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const std::filesystem::path folder : std::span(*arguments, *count).subspan(1)) {
    if (!is_directory(folder) || !is_empty(folder)) continue;
    for (int number = 0; const std::string& seed : Target().seeds()) {
      std::ofstream(folder / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Target().run({reinterpret_cast<const char*>(data), size});
  return 0;
}
