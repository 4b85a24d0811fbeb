// The libraries that are timed. A peer is built in only if CMake found it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cases.hpp"

namespace bench {

// One timed call, which must not outlive its job. It throws if the library refuses.
using Call = std::function<void()>;

struct Library {
    std::string name;
    // Gives an empty call if the library cannot do the job. A plan that the library lets users keep is made here.
    std::function<Call(const Job &)> prepare;
    // Empty if it always uses one thread.
    std::function<void(int)> set_threads = {};
};

Library load_oxpp(const std::string &name, const std::string &path);

// The peers that are built in. Each peer's file adds to one of the lists as the program starts.
inline std::vector<Library> special_peers, general_peers;

struct Listing {
    Listing(std::vector<Library> &list, Library library) { list.push_back(library); }
};

}  // namespace bench
