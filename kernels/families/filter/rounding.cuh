// Twin of rounding.rs, which explains the rounder.
#pragma once

#include <base/common.cuh>

// What becomes a result of type `D` by truncation.
template <class D, class A>
DEVICE A rounded(A value, A rounder) {
    if constexpr (std::is_integral_v<D>) return value + rounder - rounder;
    else return value;
}
