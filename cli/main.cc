#include "cli/command.h"

int main(int argc, char** argv) { return bowhead::RunCommand(argc, argv); }
