#include "cli/testnet_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <ctime>
#include <fstream>

#include "base/error.h"
#include "base/limits.h"

namespace bowhead {
namespace {

// Between fork and exec, only system calls are safe.
[[noreturn]] void BecomeChild(pid_t parent, char* const* arguments, int log) {
  sigset_t none;
  sigemptyset(&none);
  // The parent may have died before the request to follow it was made.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setpgid(0, 0) == 0 &&
      sigprocmask(SIG_SETMASK, &none, nullptr) == 0 && dup2(log, STDOUT_FILENO) >= 0 &&
      dup2(log, STDERR_FILENO) >= 0) {
    execv(arguments[0], arguments);
  }
  _exit(127);
}

}  // namespace

StopSignals::StopSignals() {
  sigemptyset(&signals_);
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGPIPE}) sigaddset(&signals_, number);
  // Under nohup, a hang-up is to be ignored.
  struct sigaction hang_up{};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals_, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
}

bool StopSignals::Sleep(Seconds time) {
  using namespace std::chrono;
  const auto end = steady_clock::now() + time;
  while (!stopped_) {
    const nanoseconds left = std::max(ceil<nanoseconds>(end - steady_clock::now()), 0ns);
    const timespec timeout{left / 1s, (left % 1s).count()};
    stopped_ = sigtimedwait(&signals_, nullptr, &timeout) > 0;
    if (!stopped_ && errno != EINTR) return true;
  }
  return false;
}

ChildProcess::ChildProcess(std::vector<std::string> command, const std::filesystem::path& log) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  const int output = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  if (output < 0) throw Error("cannot write {}: {}", log.string(), std::strerror(errno));
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ == 0) BecomeChild(parent, arguments.data(), output);
  const int error = errno;
  close(output);
  if (pid_ < 0) throw Error("cannot start a process: {}", std::strerror(error));
}

ChildProcess::~ChildProcess() {
  if (Ending()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

const std::optional<std::string>& ChildProcess::Ending() {
  int status = 0;
  if (!ending_ && waitpid(pid_, &status, WNOHANG) != 0) {
    ending_ = WIFSIGNALED(status) ? fmt::format("was ended by signal {}", WTERMSIG(status))
                                  : fmt::format("exited with status {}", WEXITSTATUS(status));
  }
  return ending_;
}

void ChildProcess::AskToStop() {
  if (Ending()) return;
  kill(pid_, SIGTERM);
  kill(pid_, SIGCONT);
}

Seconds CpuTime(pid_t pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) {
    throw Error("cannot read the CPU time of process {}", pid);
  }
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

uint64_t PeakResidentBytes(pid_t pid) {
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> kibibytes) return kibibytes * limits::kKiB;
  }
  throw Error("cannot read the memory use of process {}", pid);
}

}  // namespace bowhead
