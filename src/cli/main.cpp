#include "cli/process.hpp"

int main(int argc, char** argv) { return gpuc::run_process(argc, argv); }
