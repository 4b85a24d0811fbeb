// Twin of gamma.rs.
#pragma once

#include <declared/colour/gamma.cuh>
#include "tables.cuh"

template <u32 FROM, u32 TO>
struct LookupBytes {
    static DEVICE void run(const FrameParamsWith<ByteTableTerms>& params) {
        const u8 entry = own_entry(params.settings.table);
        await_previous_kernel();
        translate<FROM, TO>(params, params.settings.components, [&](int, u8) { return entry; });
    }
};
