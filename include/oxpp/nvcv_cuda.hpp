// The names of CV-CUDA's nvcv::cuda for types, casts and math, with its results. C++17, host and device.
//
// Each part defines the include guards of the headers in cvcuda/cuda_tools/ that it replaces. So a source that
// includes those compiles as it is after this one, and CV-CUDA's tensor wrappers work on top of it.
// Arguments go by value, because a kernel cannot bind a reference to a constant such as TypeTraits<T>::max.
#ifndef OXPP_NVCV_CUDA_HPP
#define OXPP_NVCV_CUDA_HPP

#if defined(NVCV_CUDA_TYPE_TRAITS_HPP) && !defined(OXPP_NVCV_TRAITS_HPP)
#error "Include oxpp/nvcv_cuda.hpp before the headers of cvcuda/cuda_tools/, some of which it replaces"
#endif

#include "nvcv_atomics.hpp"
#include "nvcv_casts.hpp"
#include "nvcv_math.hpp"
#include "nvcv_operators.hpp"
#include "nvcv_traits.hpp"

#endif
