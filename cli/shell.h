#pragma once

#include <boost/algorithm/string/replace.hpp>
#include <string>

namespace bowhead {

// The text as one word of a POSIX shell command, for commands that we print for the user to run.
inline std::string ShellQuote(const std::string& text) {
  const bool plain =
      !text.empty() &&
      text.find_first_not_of(
          "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:=@,") ==
          std::string::npos;
  return plain ? text : "'" + boost::replace_all_copy(text, "'", "'\\''") + "'";
}

}  // namespace bowhead
