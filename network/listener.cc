#include "network/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "config/address.h"

namespace bowhead {
namespace {

constexpr std::chrono::milliseconds kRetryPause{20};

std::string Describe(int error) { return std::generic_category().message(error); }

void Set(int socket, int level, int option, int value) {
  setsockopt(socket, level, option, &value, sizeof value);
}

ino_t InodeOf(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

int Listen(const Listener::Options& options) {
  const auto failure = [&](std::string_view cause, std::string_view remedy) {
    return Error("cannot listen for {} on {}: {}; {}", options.purpose, options.address, cause,
                 remedy);
  };
  const Address address = ParseAddress(options.address);
  const addrinfo hints{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error =
          getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found)) {
    throw failure(gai_strerror(error), "give an address of this host");
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);

  int error = 0;
  for (const addrinfo* at = found; at != nullptr && error != EADDRINUSE; at = at->ai_next) {
    const int listener = socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0) {
      error = errno;
      continue;
    }
    Set(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    if (at->ai_family == AF_INET6) Set(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    // Accepted sockets inherit it.
    Set(listener, IPPROTO_TCP, TCP_NODELAY, 1);
    if (bind(listener, at->ai_addr, at->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0) {
      return listener;
    }
    error = errno;
    close(listener);
  }
  throw failure(Describe(error), error == EADDRINUSE
                                     ? "stop the process that has the port, or choose another"
                                     : "give an address of this host that this user may bind");
}

}  // namespace

int RaiseDescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  return static_cast<int>(std::min<rlim_t>(limit.rlim_cur, 1 << 20));
}

Listener::Listener(Options options) : options_(std::move(options)), descriptor_(Listen(options_)) {}

Listener::~Listener() {
  Stop();
  close(descriptor_);
}

void Listener::Start(std::function<void(int)> take) {
  thread_ = std::thread([this, take = std::move(take)] { Run(take); });
}

void Listener::Stop() {
  stopping_ = true;
  shutdown(descriptor_, SHUT_RDWR);
  if (thread_.joinable()) thread_.join();
}

std::optional<std::string> Listener::trouble() const {
  const int error = error_;
  if (error == 0) return std::nullopt;
  return fmt::format("cannot accept connections for {} on {}: {}", options_.purpose,
                     options_.address, Describe(error));
}

void Listener::Run(const std::function<void(int)>& take) {
  pthread_setname_np(pthread_self(), "listener");
  pollfd waiting{.fd = descriptor_, .events = POLLIN};
  while (true) {
    poll(&waiting, 1, -1);
    if (stopping_) return;
    sockaddr_storage storage{};
    auto* remote = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof storage;
    const int socket = accept4(descriptor_, remote, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    const bool exhausted =
        socket < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM);
    error_ = exhausted ? errno : 0;
    if (exhausted) {
      log_.Warn("accept", *trouble() + "; raise the limit on open files. Trying again");
      std::this_thread::sleep_for(kRetryPause);
    }
    if (socket < 0) continue;

    std::array<char, NI_MAXHOST> host{};
    getnameinfo(remote, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    if (Admit(socket, host.data())) {
      take(socket);
    } else {
      close(socket);
      log_.Warn("full", fmt::format("refused a connection from {}: the port for {} takes {} "
                                    "connections, and {} from one host",
                                    host.data(), options_.purpose, options_.connections_max,
                                    options_.connections_per_host_max));
    }
  }
}

bool Listener::Admit(int socket, const std::string& host) {
  connections_.erase(socket);
  if (!HasRoom(host)) ForgetClosed();
  if (!HasRoom(host)) return false;
  connections_[socket] = {.inode = InodeOf(socket), .host = host};
  return true;
}

bool Listener::HasRoom(const std::string& host) const {
  const auto from_host = [&](const auto& entry) { return entry.second.host == host; };
  return std::ssize(connections_) < options_.connections_max &&
         std::ranges::count_if(connections_, from_host) < options_.connections_per_host_max;
}

void Listener::ForgetClosed() {
  // A sweep costs a system call for each connection, so one that frees nothing is not repeated
  // at once.
  const auto now = std::chrono::steady_clock::now();
  if (now < next_sweep_) return;
  const auto closed = [](const auto& entry) { return InodeOf(entry.first) != entry.second.inode; };
  if (std::erase_if(connections_, closed) == 0) next_sweep_ = now + kRetryPause;
}

}  // namespace bowhead
