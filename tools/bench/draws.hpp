// Calls that nothing was tuned for.
#pragma once

#include "library.hpp"

namespace bench {

// Times `count` of the cases, each at a drawn size and with drawn arguments. oxpp is the first library.
void time_draws(const std::vector<Case> &cases, const std::vector<Library> &libraries, const Image &photograph, int count,
                unsigned seed);

}  // namespace bench
