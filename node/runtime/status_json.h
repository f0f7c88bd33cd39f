#pragma once

#include <string>

namespace bowhead {

namespace v1 {
class Status;
}

// One line, with every field under its name in ledger.proto. Unlike in Protobuf's own JSON, 64-bit
// numbers are numbers and bytes are hexadecimal.
std::string StatusJson(const v1::Status& status);

}  // namespace bowhead
