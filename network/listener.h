#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <thread>

#include "network/log.h"

namespace bowhead {

// Raises the process's soft limit on open files to the hard one, and returns it.
int RaiseDescriptorLimit();

// A TCP port. gRPC's own listener has no cap on connections, and stops for good when descriptors
// run out; this one closes what is over its cap, and tries again after any failure.
class Listener {
 public:
  struct Options {
    // "peers", "clients" or "HTTP", for messages.
    std::string purpose;
    std::string address;
    int connections_max = 0;
    int connections_per_host_max = connections_max;
  };

  // Throws Error if the address is taken or is not this host's.
  explicit Listener(Options options);
  ~Listener();

  // `take` runs on the listener's thread, and comes to own a non-blocking socket.
  void Start(std::function<void(int)> take);
  void Stop();

  int descriptor() const { return descriptor_; }
  // Why connections cannot be accepted just now, if they cannot.
  std::optional<std::string> trouble() const;

 private:
  struct Connection {
    ino_t inode = 0;
    std::string host;
  };

  void Run(const std::function<void(int)>& take);
  bool Admit(int socket, const std::string& host);
  bool HasRoom(const std::string& host) const;
  void ForgetClosed();

  Options options_;
  int descriptor_;
  std::atomic<int> error_ = 0;
  std::atomic<bool> stopping_ = false;
  // By descriptor. Their owners close them without telling, so some may be closed.
  std::map<int, Connection> connections_;
  std::chrono::steady_clock::time_point next_sweep_;
  LimitedLog log_;
  std::thread thread_;
};

}  // namespace bowhead
