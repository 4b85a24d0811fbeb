// The fused loop, with this family's steps.
#pragma once

#include <loops/map/fused.cuh>
