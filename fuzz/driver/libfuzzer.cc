#include <filesystem>
#include <fstream>
#include <span>

#include "fuzz/target.h"

namespace {

const bowhead::FuzzTarget* target = nullptr;

}  // namespace

// The program's name selects the target. An empty corpus folder on the command line gets its seeds.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::string program = std::filesystem::path(**arguments).filename();
  target = &bowhead::FindFuzzTarget(program.substr(program.find('_') + 1));
  for (const std::filesystem::path folder : std::span(*arguments, *count).subspan(1)) {
    if (!is_directory(folder) || !is_empty(folder)) continue;
    for (int number = 0; const std::string& seed : target->seeds()) {
      std::ofstream(folder / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  target->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
