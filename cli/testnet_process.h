// The processes of a local committee, and the signals that end it.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/timetable.h"

namespace bowhead {

// Turns the signals that would end this process into a request to stop. Make it before any thread.
class StopSignals {
 public:
  StopSignals();

  // Returns false, at once, if a stop has been asked for.
  bool Sleep(Seconds time);

 private:
  sigset_t signals_{};
  bool stopped_ = false;
};

// A child that is killed when this is destroyed, or when the thread that made it ends in any way.
// It has a process group of its own, so that Ctrl-C reaches only its parent.
class ChildProcess {
 public:
  // The command starts with the program's path. All output is appended to the log.
  ChildProcess(std::vector<std::string> command, const std::filesystem::path& log);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t pid() const { return pid_; }
  // How it ended, as in "exited with status 1"; nothing while it runs.
  const std::optional<std::string>& Ending();
  void AskToStop();

 private:
  pid_t pid_;
  std::optional<std::string> ending_;
};

// Of a running process. Both throw Error.
Seconds CpuTime(pid_t pid);
uint64_t PeakResidentBytes(pid_t pid);

}  // namespace bowhead
