#pragma once

#include <string>
#include <vector>

#include "cli/testnet_committee.h"
#include "client/load.h"

namespace bowhead {

// What a running testnet prints: a table that is redrawn on a terminal, and otherwise lines.
class TestnetView {
 public:
  struct Moment {
    Seconds uptime;
    Statuses statuses;
    // Of the testnet's own load, since the moment before.
    double tps = 0;
    std::optional<Seconds> latency;
  };

  TestnetView(Testnet& testnet, bool json) : testnet_(testnet), json_(json) {}

  void ShowStart(const Statuses& statuses);
  void Show(const Moment& moment);

 private:
  std::string State(size_t id, const Statuses& statuses);
  std::vector<std::string> Notes(const Statuses& statuses);
  std::string Frame(const Moment& moment);
  void ShowJson(const Moment& moment);
  // Returns false if standard output is not a terminal with room for the frame.
  bool Redraw(const std::string& frame);

  Testnet& testnet_;
  bool json_;
  int rows_drawn_ = 0;
  std::vector<std::string> notes_shown_;
};

}  // namespace bowhead
