#include "consensus/payload.h"

#include <google/protobuf/io/coded_stream.h>

#include <array>
#include <utility>

#include "base/limits.h"
#include "bowhead/v1/ledger.pb.h"

namespace bowhead {
namespace {

// Field 1, length-delimited.
constexpr char kTag = 0x0a;
// Enough for the length of any transaction below 256 MiB.
constexpr size_t kLengthBytesMax = 4;

struct Contents {
  int64_t count = 0;
  size_t bytes = 0;
};

// Takes transactions off `packed` until it is empty or another field begins.
Contents Scan(std::string_view& packed) {
  Contents contents;
  while (!packed.empty() && packed.front() == kTag) {
    const size_t size = TakeTransaction(packed).size();
    if (size > limits::kTransactionBytesMax) {
      throw InvalidInput("transaction {} has {} bytes, and the limit is {}", contents.count, size,
                         limits::kTransactionBytesMax);
    }
    ++contents.count;
    contents.bytes += size;
  }
  return contents;
}

void CheckSize(std::string_view what, const Bytes& bytes) {
  if (bytes.size() > limits::kPayloadBytesMax) {
    throw InvalidInput("the {} takes {} bytes encoded, and the limit is {}", what, bytes.size(),
                       limits::kPayloadBytesMax);
  }
}

void CheckCount(std::string_view what, int64_t count, int64_t limit) {
  if (count > limit) {
    throw InvalidInput("the {} has {} transactions, and the limit is {}", what, count, limit);
  }
}

}  // namespace

std::string_view TakeTransaction(std::string_view& packed) {
  if (packed.empty() || packed.front() != kTag) throw InvalidInput("expected a transaction");
  size_t length = 0;
  for (size_t used = 1; used < packed.size() && used <= kLengthBytesMax;) {
    const auto byte = static_cast<uint8_t>(packed[used]);
    length |= size_t{byte & 0x7fU} << (7 * (used - 1));
    ++used;
    if (byte >= 0x80) continue;
    if (length > packed.size() - used) break;
    const std::string_view transaction = packed.substr(used, length);
    packed.remove_prefix(used + length);
    return transaction;
  }
  throw InvalidInput("a transaction is cut short");
}

void AppendTransaction(std::string& packed, std::string_view transaction) {
  std::array<uint8_t, 11> prefix{kTag};
  const uint8_t* end =
      google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(transaction.size(), &prefix[1]);
  packed.append(reinterpret_cast<const char*>(prefix.data()), end - prefix.data());
  packed += transaction;
}

Payload ParsePayload(Bytes bytes) {
  CheckSize("payload", bytes);
  std::string_view rest = bytes.view();
  const Contents contents = Scan(rest);
  if (!rest.empty()) throw InvalidInput("the payload holds something other than transactions");
  CheckCount("payload", contents.count, limits::kPayloadTransactionsMax);
  return {std::move(bytes), contents.count};
}

Payload ParseRequest(Bytes bytes) {
  CheckSize("request", bytes);
  std::string_view rest = bytes.view();
  const Contents contents = Scan(rest);
  if (!rest.empty()) {
    v1::SubmitRequest request;
    if (!request.ParseFromArray(bytes.view().data(), static_cast<int>(bytes.size()))) {
      throw InvalidInput("the request is not a SubmitRequest");
    }
    request.DiscardUnknownFields();
    return ParseRequest(Bytes(request.SerializeAsString()));
  }
  if (contents.count == 0) throw InvalidInput("the request has no transactions");
  CheckCount("request", contents.count, limits::kRequestTransactionsMax);
  if (contents.bytes > limits::kRequestBytesMax) {
    throw InvalidInput("the request's transactions have {} bytes together, and the limit is {}",
                       contents.bytes, limits::kRequestBytesMax);
  }
  return {std::move(bytes), contents.count};
}

Digest PayloadDigest(const Payload& payload) {
  return Hasher("bowhead/payload").Add(payload.bytes.view()).Finish();
}

}  // namespace bowhead
