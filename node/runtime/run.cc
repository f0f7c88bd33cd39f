#include "node/runtime/run.h"

#include <google/protobuf/stubs/common.h>
#include <malloc.h>

#if GOOGLE_PROTOBUF_VERSION < 4022000
#include <google/protobuf/stubs/logging.h>
#endif

#include <csignal>

#include "network/rpc.h"
#include "node/runtime/node.h"

namespace bowhead {
namespace {

void PrepareProcess() {
  PrepareGrpc();
#if GOOGLE_PROTOBUF_VERSION < 4022000
  // Protobuf would write a line for every malformed string that a client sends.
  google::protobuf::SetLogHandler(nullptr);
#endif
  // Both then show as errors of the call that met them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Memory that goes back to the kernel costs a page fault for every 4 KiB of the next payload.
  mallopt(M_MMAP_THRESHOLD, 32 * limits::kMiB);
  mallopt(M_TRIM_THRESHOLD, 64 * limits::kMiB);
}

}  // namespace

void RunNode(const NodeConfig& config) {
  PrepareProcess();
  Node(config).Run();
}

}  // namespace bowhead
