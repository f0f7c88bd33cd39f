// The adversaries. Each is described at its class.
#pragma once

#include <memory>

#include "sim/adversary.h"

namespace bowhead::sim {

std::unique_ptr<Adversary> MakeEquivocate(World& world, Network& network);
std::unique_ptr<Adversary> MakeSplitThenSilent(World& world, Network& network);
std::unique_ptr<Adversary> MakeWithhold(World& world, Network& network);
std::unique_ptr<Adversary> MakeRush(World& world, Network& network);
std::unique_ptr<Adversary> MakeSilent(World& world, Network& network);
std::unique_ptr<Adversary> MakeHoard(World& world, Network& network);
std::unique_ptr<Adversary> MakeFloorTrap(World& world, Network& network);
std::unique_ptr<Adversary> MakeBadSkip(World& world, Network& network);
std::unique_ptr<Adversary> MakeSplitSkip(World& world, Network& network);
std::unique_ptr<Adversary> MakeTwinFlood(World& world, Network& network);
std::unique_ptr<Adversary> MakeDoubling(World& world, Network& network);
std::unique_ptr<Adversary> MakeFarFuture(World& world, Network& network);
std::unique_ptr<Adversary> MakeLiar(World& world, Network& network);

}  // namespace bowhead::sim
