// Copies that reach beyond their source. The loop makes up the border.
#pragma once

#include "copy.cuh"

template <class T>
using Pad = Move<T>;
