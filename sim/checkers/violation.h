#pragma once

#include "base/error.h"

namespace bowhead::sim {

// A promise of the protocol was broken. Checkers throw it, and that ends the run.
class Violation : public Error {
 public:
  using Error::Error;
};

}  // namespace bowhead::sim
