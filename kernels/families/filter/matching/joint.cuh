// One score for all of a template's channels, from each channel's sums. Twin of joint.rs.
#pragma once

#include "score.cuh"

struct JoinScores {
    static DEVICE void run(const JoinScoresParams& params) {
        const u32 y = quotient(blockIdx.x, params.blocks_across);
        const u32 x = (blockIdx.x - y * params.blocks_across.value) * JOIN_SCORES_THREADS + threadIdx.x;
        await_previous_kernel();
        if (x >= params.width) return;
        const auto total = [&](const u8* table, u64 pixel) {
            const f32* first = global(reinterpret_cast<const f32*>(table)) + pixel * params.channels;
            f32 sum = first[0] + first[1];
            if (params.counted > 2) sum += first[2];
            if (params.counted > 3) sum += first[3];
            return sum;
        };
        const u64 pixel = u64(y) * params.width + x;
        f32 score = total(params.sums, pixel);
        if (params.energies) score = normalized(params.measure, score, sqrtf(total(params.energies, pixel) * total(params.template_energies, 0)));
        reinterpret_cast<f32*>(global(params.dst + i64(y) * params.step))[x] = score;
    }
};
