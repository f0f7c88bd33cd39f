#include "cli/testnet_view.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "cli/output.h"
#include "cli/shell.h"

namespace bowhead {
namespace {

std::string ShellCommand(std::vector<std::string> words) {
  for (std::string& word : words) word = ShellQuote(word);
  return fmt::to_string(fmt::join(words, " "));
}

// The status of the validator that has committed most, which speaks for the committee.
v1::Status Foremost(const Statuses& statuses) {
  return std::ranges::max(
             statuses, {},
             [](const auto& status) { return status ? status->commit_index() + 1 : 0; })
      .value_or(v1::Status());
}

std::string Summary(const TestnetView::Moment& moment) {
  const v1::Status status = Foremost(moment.statuses);
  const auto up = std::ranges::count_if(moment.statuses, &std::optional<v1::Status>::has_value);
  return fmt::format("{:.0f} s: {}/{} up, commit {}, leaders {}, {:.0f} tx/s, p50 {}",
                     moment.uptime.count(), up, moment.statuses.size(), status.commit_index(),
                     status.leaders(), moment.tps,
                     moment.latency ? fmt::format("{} ms", *InMilliseconds(moment.latency)) : "-");
}

}  // namespace

void TestnetView::ShowStart(const Statuses& statuses) {
  const auto& validators = testnet_.validators();
  const TestnetDirectory& directory = testnet_.directory();
  const v1::Status status = Foremost(statuses);
  if (json_) {
    Json list = Json::List();
    for (size_t id = 0; id < validators.size(); ++id) {
      list.Append(Json()
                      .Set("validator", id)
                      .Set("pid", validators[id].process.pid())
                      .Set("client", validators[id].client.address())
                      .Set("http", validators[id].http_address)
                      .Set("log", validators[id].log.string()));
    }
    return PrintLine(Json()
                         .Set("event", "started")
                         .Set("directory", directory.path().string())
                         .Set("resumed", directory.resumed())
                         .Set("rule", status.rule())
                         .Set("validators", list)
                         .Dump());
  }
  Table table({"validator", "pid", "client address", "status page"});
  for (size_t id = 0; id < validators.size(); ++id) {
    table.Add({fmt::to_string(id), fmt::to_string(validators[id].process.pid()),
               validators[id].client.address(), "http://" + validators[id].http_address});
  }
  const std::string& program = validators.front().command.front();
  Print(fmt::format(
      "{} a {} committee of {}, with its files and logs in {}\n\n{}\n"
      "Try these in another terminal, and stop the testnet with Ctrl-C:\n  {}\n  {}\n\n",
      directory.resumed() ? "Resumed" : "Started", status.rule(), validators.size(),
      directory.path().string(), table.ToString(),
      ShellCommand({program, "submit", "--node", validators.front().client.address(), "hello"}),
      ShellCommand({program, "tail", "--node", validators.back().client.address()}) +
          " | grep hello"));
}

void TestnetView::Show(const Moment& moment) {
  if (json_) return ShowJson(moment);
  if (Redraw(Frame(moment))) return;
  PrintLine(Summary(moment));
  std::vector<std::string> notes = Notes(moment.statuses);
  for (const std::string& note : notes) {
    if (std::ranges::count(notes_shown_, note) == 0) PrintLine(note);
  }
  notes_shown_ = std::move(notes);
}

std::string TestnetView::State(size_t id, const Statuses& statuses) {
  if (!statuses[id]) return testnet_.validators()[id].process.Ending() ? "down" : "silent";
  if (statuses[id]->ready()) return "up";
  return statuses[id]->phase() == "running" ? "stalled" : statuses[id]->phase();
}

std::vector<std::string> TestnetView::Notes(const Statuses& statuses) {
  std::vector<std::string> notes;
  const v1::Status status = Foremost(statuses);
  if (!status.out_of_rotation().empty()) {
    notes.push_back(
        fmt::format("Out of the rotation: {}", fmt::join(status.out_of_rotation(), ", ")));
  }
  if (!status.schedule_reason().empty())
    notes.push_back("Last change: " + status.schedule_reason());
  if (!status.equivocators().empty()) {
    notes.push_back(fmt::format("Equivocators: {}", fmt::join(status.equivocators(), ", ")));
  }
  for (size_t id = 0; id < statuses.size(); ++id) {
    if (State(id, statuses) != "down") continue;
    Testnet::Validator& validator = testnet_.validators()[id];
    notes.push_back(fmt::format("Validator {} is down: it {}. Restart it with:\n  {}", id,
                                *validator.process.Ending(), ShellCommand(validator.command)));
  }
  return notes;
}

std::string TestnetView::Frame(const Moment& moment) {
  const auto out = Foremost(moment.statuses).out_of_rotation();
  Table table({"validator", "state", "rotation", "round", "commit", "transactions", "store MiB"});
  for (size_t id = 0; id < moment.statuses.size(); ++id) {
    std::vector<std::string> row = {fmt::to_string(id), State(id, moment.statuses),
                                    std::count(out.begin(), out.end(), id) > 0 ? "out" : "in"};
    if (const auto& status = moment.statuses[id]) {
      for (const uint64_t number : {status->round(), status->commit_index(), status->transactions(),
                                    status->store_bytes() / limits::kMiB}) {
        row.push_back(fmt::to_string(number));
      }
    }
    table.Add(std::move(row));
  }
  std::string frame = table.ToString() + '\n' + Summary(moment) + '\n';
  for (const std::string& note : Notes(moment.statuses)) frame += note + '\n';
  return frame;
}

void TestnetView::ShowJson(const Moment& moment) {
  Json list = Json::List();
  for (size_t id = 0; id < moment.statuses.size(); ++id) {
    const std::string state = State(id, moment.statuses);
    Json entry;
    entry.Set("validator", id).Set("state", state);
    if (const auto& status = moment.statuses[id]) {
      entry.Set("round", status->round()).Set("commit_index", status->commit_index());
    }
    if (state == "down") entry.Set("restart", ShellCommand(testnet_.validators()[id].command));
    list.Append(entry);
  }
  const v1::Status status = Foremost(moment.statuses);
  const auto& out = status.out_of_rotation();
  PrintLine(Json()
                .Set("event", "status")
                .Set("tps", std::llround(moment.tps))
                .Set("p50_ms", InMilliseconds(moment.latency))
                .Set("leaders", status.leaders())
                .Set("out_of_rotation", std::vector<uint32_t>(out.begin(), out.end()))
                .Set("schedule_reason", status.schedule_reason())
                .Set("validators", list)
                .Dump());
}

bool TestnetView::Redraw(const std::string& frame) {
  const int rows_before = std::exchange(rows_drawn_, 0);
  const char* terminal = std::getenv("TERM");
  winsize size{};
  if (terminal == nullptr || std::string_view(terminal) == "dumb" ||
      ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) {
    return false;
  }
  int rows = 0;
  std::istringstream lines(frame);
  for (std::string line; std::getline(lines, line);) {
    rows += std::max<int>(1, (line.size() + size.ws_col - 1) / size.ws_col);
  }
  if (rows >= size.ws_row) return false;
  // Up to the start of the frame before, and erase from there.
  Print((rows_before > 0 ? fmt::format("\x1b[{}F\x1b[J", rows_before) : "") + frame);
  rows_drawn_ = rows;
  return true;
}

}  // namespace bowhead
