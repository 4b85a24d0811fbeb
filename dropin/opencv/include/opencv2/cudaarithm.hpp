// OpenCV's cudaarithm module, on oxpp.
#pragma once

#include "cudaarithm/channels.hpp"
#include "cudaarithm/elements.hpp"
#include "cudaarithm/layout.hpp"
#include "cudaarithm/polar.hpp"
#include "cudaarithm/reductions.hpp"
#include "cudaarithm/spectra.hpp"
