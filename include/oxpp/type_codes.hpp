// C++'s element types as oxpp.h's constants.
#ifndef OXPP_TYPE_CODES_HPP
#define OXPP_TYPE_CODES_HPP

#include <complex>
#include <cstdint>
#include <initializer_list>

#include "../oxpp.h"
#include "vector.hpp"

namespace oxpp::detail {

// 0 if oxpp has no such element.
template <class T>
constexpr int element_code = std::is_same_v<T, std::uint8_t>           ? OXPP_ELEMENT_U8
                             : std::is_same_v<T, std::int8_t>          ? OXPP_ELEMENT_I8
                             : std::is_same_v<T, std::uint16_t>        ? OXPP_ELEMENT_U16
                             : std::is_same_v<T, std::int16_t>         ? OXPP_ELEMENT_I16
                             : std::is_same_v<T, std::uint32_t>        ? OXPP_ELEMENT_U32
                             : std::is_same_v<T, std::int32_t>         ? OXPP_ELEMENT_I32
                             : std::is_same_v<T, std::int64_t>         ? OXPP_ELEMENT_I64
                             : is_half<T>                              ? OXPP_ELEMENT_F16
                             : std::is_same_v<T, float>                ? OXPP_ELEMENT_F32
                             : std::is_same_v<T, double>               ? OXPP_ELEMENT_F64
                             : std::is_same_v<T, Npp16sc>              ? OXPP_ELEMENT_COMPLEX_I16
                             : std::is_same_v<T, Npp32sc>              ? OXPP_ELEMENT_COMPLEX_I32
                             : std::is_same_v<T, Npp64sc>              ? OXPP_ELEMENT_COMPLEX_I64
                             : std::is_same_v<T, Npp32fc>              ? OXPP_ELEMENT_COMPLEX_F32
                             : std::is_same_v<T, Npp64fc>              ? OXPP_ELEMENT_COMPLEX_F64
                             : std::is_same_v<T, std::complex<float>>  ? OXPP_ELEMENT_COMPLEX_F32
                             : std::is_same_v<T, std::complex<double>> ? OXPP_ELEMENT_COMPLEX_F64
                                                                       : 0;

// In a key, it stands for a type that is known only at run time.
constexpr int any_code = -1;

// Whether `key` is one of the rows, which follow each other in one list.
constexpr bool is_among(std::initializer_list<int> key, std::initializer_list<int> rows) {
    for (const int* row = rows.begin(); row != rows.end();) {
        bool matches = true;
        for (const int code : key) {
            matches = matches && (code == *row || code == any_code);
            ++row;
        }
        if (matches) return true;
    }
    return false;
}

}  // namespace oxpp::detail

#endif
