#pragma once

#include <rocksdb/listener.h>

#include <memory>

namespace bowhead {

// Drops all but the newest blob files from the kernel's page cache. Old payloads are rarely read,
// and writing into pages just freed costs far less than into fresh ones, above all in a virtual
// machine.
std::shared_ptr<rocksdb::EventListener> NewPageCacheTrimmer();

}  // namespace bowhead
