// A vector's direction. Twin of numeric/angle.rs.
#pragma once

#include "common.cuh"

// atan2, within 3e-7.
DEVICE f32 angle(float2 gradient) {
    const f32 x = fabsf(gradient.x), y = fabsf(gradient.y), larger = y > x ? y : x;
    const f32 t = larger == 0 ? 0 : (y > x ? x : y) / larger, s = t * t;
    f32 sum = 0.0028662257f;
    for (const f32 term : {-0.016165737f, 0.042909615f, -0.07528964f, 0.10656264f, -0.142089f, 0.19993551f, -0.33333147f, 1.0f}) sum = fmaf(sum, s, term);
    const f32 octant = y > x ? 1.5707964f - sum * t : sum * t, half = gradient.x < 0 ? 3.1415927f - octant : octant;
    return gradient.y < 0 ? -half : half;
}
