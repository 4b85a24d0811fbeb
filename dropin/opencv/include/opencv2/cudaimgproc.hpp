// OpenCV's cudaimgproc module, on oxpp.
#pragma once

#include "cudaimgproc/blend.hpp"
#include "cudaimgproc/colour.hpp"
#include "cudaimgproc/corners.hpp"
#include "cudaimgproc/edges.hpp"
#include "cudaimgproc/histograms.hpp"
#include "cudaimgproc/hough.hpp"
#include "cudaimgproc/matching.hpp"
#include "cudaimgproc/moments.hpp"
#include "cudaimgproc/regions.hpp"
#include "cudaimgproc/smoothing.hpp"
