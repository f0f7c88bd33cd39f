// Real transports on loopback, each with a thread of its own, as if in a process of its own.
#pragma once

#include <gtest/gtest.h>

#include <mutex>

#include "config/certificates.h"
#include "network/transport.h"
#include "tests/support/test_chain.h"

namespace bowhead {

// Polls until the condition holds. False after a time that only a failing test reaches.
[[nodiscard]] bool Eventually(const std::function<bool()>& condition);
std::string FreeAddress();

class Endpoint {
 public:
  Endpoint(const Committee& committee, const Transport::Options& options);
  ~Endpoint();

  Transport& transport() { return transport_; }
  AuthorSet linked() const;
  std::string halt() const;
  std::vector<Envelope> received() const;
  // Messages are consumed as they come, except between these two.
  void Hold();
  void Release();

 private:
  Transport::Events Events();

  mutable std::mutex mutex_;
  AuthorSet linked_;
  std::string halt_;
  std::vector<Envelope> received_;
  std::optional<size_t> held_from_;
  Chain chain_;
  CompletionThread thread_;
  Transport transport_;
};

class TransportTest : public testing::Test {
 protected:
  TransportTest();

  Transport::Options OptionsOf(int id) const;
  std::unique_ptr<Endpoint> Start(int id) const;
  // A block of round 1, or of a later round on invented parents.
  Parcel BlockBy(int author, int64_t round = 1, Payload payload = {}) const;
  // The lines logged since the test began that hold the text.
  int Logged(std::string_view text) const;

  TestChain chain_;
  Committee committee_ = chain_.committee();
  std::vector<TlsIdentity> identities_;
};

}  // namespace bowhead
