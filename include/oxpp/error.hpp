// The exception that the C++ layer throws.
#ifndef OXPP_ERROR_HPP
#define OXPP_ERROR_HPP

#include <stdexcept>
#include <string>

#include "../oxpp.h"

namespace oxpp {

class Error : public std::runtime_error {
public:
    Error(NppStatus status, const std::string& message) : std::runtime_error(message), status_(status) {}

    NppStatus status() const noexcept { return status_; }

private:
    NppStatus status_;
};

// Throws if a C function failed. A warning is not a failure, and is returned.
inline NppStatus check(NppStatus status) {
    if (status < 0) throw Error(status, oxppGetLastErrorMessage());
    return status;
}

}  // namespace oxpp

#endif
