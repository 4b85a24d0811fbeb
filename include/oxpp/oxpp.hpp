// The C++ layer: images, views, streams and every operation on them.
#ifndef OXPP_OXPP_HPP
#define OXPP_OXPP_HPP

#include "colour.hpp"
#include "filter.hpp"
#include "geometry.hpp"
#include "ops.hpp"
#include "pointwise.hpp"

#endif
