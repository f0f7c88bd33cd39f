#include "config/key_file.h"

#include "base/bytes.h"
#include "config/files.h"
#include "config/text.h"

namespace bowhead {

KeySeed ReadSigningKey(const std::filesystem::path& path) {
  try {
    return ArrayFrom<KeySeed>(FromHex(Trim(ReadSecretFile(path))), "the key");
  } catch (const InvalidInput&) {
    throw UsageError("{} is not a signing key, which is one line of 64 hex digits", path.string());
  }
}

std::string FormatSigningKey(const KeySeed& seed) { return ToHex(ViewOf(seed)) + '\n'; }

}  // namespace bowhead
