// The separable loop: a column filter, then a row filter, with nothing written between them.
//
// A block walks down a strip, RUN rows at a time. Each thread owns one column of scalars, which needs
// no alignment and serves any channel count. It keeps its window in registers, so a row is loaded
// once, and the next rows arrive while these are summed. The column sums cross shared memory, where
// each thread takes RUN adjacent pixels of one row and channel, and cross back to be stored.
#pragma once

#include "fir.cuh"

namespace separable_loop {

// Stops the compiler from working a value out again at each use, or from keeping many derived from it.
template <class T>
DEVICE T opaque(T value) {
    if constexpr (std::is_pointer_v<T>) asm volatile("" : "+l"(value));
    else asm volatile("" : "+r"(value));
    return value;
}

// A block's part of the output, and this thread's column of it.
struct Strip {
    const SeparableParams& params;
    i32 x, width, top, bottom, pixel, channel;

    DEVICE explicit Strip(const SeparableParams& params) : params(params) {
        const i32 band = quotient(blockIdx.x, params.settings.strips);
        x = (blockIdx.x - band * params.settings.strips.value) * params.settings.strip_width - params.settings.lead;
        width = min(params.settings.strip_width, params.x.outputs - x);
        top = (band * params.settings.band_runs + min(band, params.settings.taller_bands)) * RUN;
        bottom = top + min((params.settings.band_runs + (band < params.settings.taller_bands)) * RUN, params.y.outputs - top);
        pixel = pixels(threadIdx.x);
        channel = threadIdx.x - pixel * channel_count(params);
    }

    DEVICE int pixels(u32 scalars) const { return scalars * params.settings.channels_reciprocal >> 16; }

    DEVICE bool writes() const { return pixel < width && x + pixel >= 0 && channel < params.settings.written_channels; }
};

// The block's table of source rows, with the border applied. Rows count from output row 0's window.
struct RowTable {
    static DEVICE i32* entries() {
        __shared__ __align__(16) i32 rows[SEPARABLE_TALLEST * RUN + SPAN];
        return rows;
    }

    // Rows that no output needs repeat one that is needed. The caller puts barriers around it.
    static DEVICE void fill(const Strip& strip, i32 first, int count) {
        const WindowAxis& y = strip.params.y;
        const i32 last = y.last - (y.outputs - strip.bottom);
#pragma unroll 1
        for (int j = threadIdx.x; j < count; j += THREADS)
            entries()[j] = border_index(min(y.start + max(first + j, 0), last), y.size, strip.params.border);
    }
};

// One column of the source's scalars, with its border.
template <class T>
struct Column {
    const SeparableParams& params;
    const u8* top;
    i32 height, channel;  // the height is 0 in a constant border

    // The thread's column, `right` pixels into the row filter's window.
    DEVICE Column(const Strip& strip, int right) : params(strip.params), channel(strip.channel) {
        const i32 x = min(params.x.start + max(strip.x + right + strip.pixel, 0), params.x.last);
        top = opaque(params.src.data + u64(u32(border_index(x, params.x.size, params.border)) * channel_count(params) + channel) * sizeof(T));
        height = is_inside(x, params.x.size) ? params.y.size : 0;
    }

    DEVICE const u8* in_row(i32 row) const { return global(top + i64(row) * params.src.step); }

    // Starts to load the N rows of the table from `entry` on.
    template <int N>
    DEVICE void fetch(int entry, T (&values)[N]) const {
#pragma unroll
        for (int j = 0; j < N; j += QUAD) {
            const Quad<i32> rows = quad_at(RowTable::entries() + entry + j);
#pragma unroll
            for (int i = 0; i < QUAD; ++i) values[j + i] = *reinterpret_cast<const T*>(in_row(rows.values[i]));
        }
    }

    // Waits for what `fetch` loaded, from `row` on, and converts it.
    template <int N, class Tap>
    DEVICE void receive(i32 row, const T (&fetched)[N], Tap* values) const {
#pragma unroll
        for (int j = 0; j < N; ++j) values[j] = saturate_cast<Tap>(fetched[j]);
        if (params.border != Border::Constant) return;
        const i32 y = params.y.start + row;
        if (is_inside(y, height) && is_inside(y + N - 1, height)) return;
        const Tap outside = saturate_cast<Tap>(bit_cast<T>(Bits<sizeof(T)>(params.border_bits[channel])));
#pragma unroll
        for (int j = 0; j < N; ++j) values[j] = is_inside(y + j, height) ? values[j] : outside;
    }
};

template <class Tap>
struct Tile {
    // A row holds the channels one after another. The slack lets windows overshoot, and puts
    // neighbouring rows and channels in different banks.
    static constexpr int PITCH = THREADS + 68;
    // With separate rows for the results, a step needs two barriers and not four.
    static constexpr int RESULTS = sizeof(Tap) * RUN <= 64 ? RUN * PITCH : 0;
    // Where this thread's column and its run of pixels are. A spare thread has no place for results.
    int column, run;
    bool spare;

    static DEVICE Tap* values() {
        __shared__ __align__(16) Tap rows[RUN * PITCH + RESULTS];
        return rows;
    }

    DEVICE explicit Tile(const Strip& strip) {
        const int channels = channel_count(strip.params);
        const int channel_pitch = channels == 2 ? THREADS / 2 + 16 : channels == 3 ? (THREADS / 3 + 31) / 32 * 32 + 12 : THREADS / 4 + 8;
        const int task = threadIdx.x / RUN, index = strip.pixels(task);
        spare = index * RUN >= strip.width;
        column = opaque(strip.channel * channel_pitch + strip.pixel);
        run = opaque(threadIdx.x % RUN * PITCH + (spare ? 0 : (task - index * channels) * channel_pitch + index * RUN));
    }

    // Takes each thread's column, which lies `padding` pixels into the row filter's window.
    DEVICE void fill(const Tap (&sums)[RUN], int padding) const {
        if (RESULTS == 0) __syncthreads();
#pragma unroll
        for (int r = 0; r < RUN; ++r) values()[column + padding + r * PITCH] = sums[r];
        __syncthreads();
    }

    // Adds the terms of the loaded taps, which start `right` pixels into the tile.
    DEVICE void add_terms(sum_t<Tap> (&sums)[RUN], int right, int first, int end) const {
        Tap window[RUN + SPAN];
        const auto read = [&](int j) {
            const Quad<Tap> quad = quad_at(values() + run + right + j);
            memcpy(window + j, &quad, sizeof quad);
        };
#pragma unroll
        for (int j = 0; j <= RUN; j += QUAD) read(j);
        Taps<Tap, AXIS_X>::add_terms(sums, window, first, end, read);
    }

    // Hands the row sums back to the threads that own their columns.
    DEVICE void transpose(const SeparableParams& params, const sum_t<Tap> (&sums)[RUN], Tap (&results)[RUN]) const {
        if (RESULTS == 0) __syncthreads();
#pragma unroll
        for (int j = 0; j < RUN; j += QUAD) {
            Quad<Tap> quad;
#pragma unroll
            for (int i = 0; i < QUAD; ++i) quad.values[i] = finish<Tap>(sums[j + i], params);
            if (!spare) quad_at(values() + RESULTS + run + j) = quad;
        }
        __syncthreads();
#pragma unroll
        for (int r = 0; r < RUN; ++r) results[r] = values()[RESULTS + column + r * PITCH];
    }
};

template <class D, class Tap>
DEVICE void store_as(const Strip& strip, i32 y, const Tap (&values)[RUN]) {
    const DevicePlane& dst = strip.params.dst;
    u8* address = row_of(dst, y) + u64(u32(strip.x) * channel_count(strip.params) + threadIdx.x) * sizeof(D);
    const auto store_rows = [&](int rows) {
#pragma unroll
        for (int r = 0; r < RUN && r < rows; ++r, address = opaque(address + dst.step))
            *reinterpret_cast<D*>(global(address)) = saturate_cast<D>(values[r]);
    };
    if (strip.bottom - y >= RUN) store_rows(RUN);
    else store_rows(strip.bottom - y);
}

// The output's type is chosen at run time, since a filter of both axes may change it, and a wide one takes two passes,
// through f32 sums.
template <class T, int AXES, class Tap>
DEVICE void store(const Strip& strip, i32 y, Tap (&values)[RUN]) {
    const SeparableParams& params = strip.params;
    if (!strip.writes()) return;
    if constexpr (std::is_same_v<Tap, f32>) {
        if (AXES == AXIS_Y && params.settings.terms.output == ElementType::F32) return store_as<f32>(strip, y, values);
        constexpr bool CONVERTS = AXES == (AXIS_X | AXIS_Y) || (AXES == AXIS_X && std::is_same_v<T, f32>);
        if ((CONVERTS || std::is_integral_v<T>) && params.settings.terms.truncates && params.settings.terms.output < ElementType::F16) {
#pragma unroll
            for (f32& value : values) value = truncf(value);
        }
        if constexpr (CONVERTS) {
            if (params.settings.terms.output == ElementType::F32) return store_as<f32>(strip, y, values);
            if (params.settings.terms.output == ElementType::U8) return store_as<u8>(strip, y, values);
            if (params.settings.terms.output == ElementType::U16) return store_as<u16>(strip, y, values);
            if (params.settings.terms.output == ElementType::I16) return store_as<i16>(strip, y, values);
            if (params.settings.terms.output == ElementType::I32) return store_as<i32>(strip, y, values);
            return store_as<f16>(strip, y, values);
        }
    }
    store_as<T>(strip, y, values);
}

// For filters of one span. The taps and the row table are loaded once, and the window slides.
template <class T, class Tap, int AXES>
DEVICE void stream_down(const Strip& strip) {
    constexpr bool ROWS = AXES & AXIS_X, COLUMNS = AXES & AXIS_Y;
    constexpr int KEPT = COLUMNS ? SPAN : 0;
    const SeparableParams& params = strip.params;
    const int first_x = first_tap(params.settings.row_taps), first_y = first_tap(params.settings.column_taps);
    const Column<T> column(strip, 0);
    const Tile<Tap> tile(strip);
    RowTable::fill(strip, strip.top + first_y, (params.settings.band_runs + (params.settings.taller_bands > 0)) * RUN + KEPT);
    __syncthreads();
    // A warp's columns are neighbours, so each lane asks for a row of the first window while the previous kernel ends.
#pragma unroll 1
    for (int j = lane_id(); j < KEPT + RUN; j += WARP) prefetch(column.in_row(RowTable::entries()[j]));
    await_previous_kernel();

    Tap window[KEPT + RUN];
    T kept[SPAN], incoming[RUN];
    if constexpr (COLUMNS) column.fetch(0, kept);
    column.fetch(KEPT, incoming);
    if constexpr (ROWS) Taps<Tap, AXIS_X>::load(params, first_x);
    if constexpr (COLUMNS) Taps<Tap, AXIS_Y>::load(params, first_y);
    __syncthreads();
    if constexpr (COLUMNS) column.receive(strip.top + first_y, kept, window);

    for (i32 y = strip.top; y < strip.bottom; y += RUN) {
        column.receive(y + first_y + KEPT, incoming, window + KEPT);
        const auto fetch_next = [&] {
            if (y + RUN < strip.bottom) column.fetch(y - strip.top + KEPT + RUN, incoming);
        };
        Tap values[RUN];
        if constexpr (COLUMNS) {
            sum_t<Tap> sums[RUN] = {};
            if constexpr (!ROWS) fetch_next();
            Taps<Tap, AXIS_Y>::add_terms(sums, window, first_y, params.settings.column_taps, [](int) {});
#pragma unroll
            for (int r = 0; r < RUN; ++r) values[r] = finish<Tap>(sums[r], params);
#pragma unroll
            for (int j = 0; j < KEPT; ++j) window[j] = window[j + RUN];
        } else {
            memcpy(values, window, sizeof values);
        }
        if constexpr (ROWS) {
            sum_t<Tap> sums[RUN] = {};
            fetch_next();
            tile.fill(values, -first_x);
            tile.add_terms(sums, 0, first_x, params.settings.row_taps);
            tile.transpose(params, sums, values);
        }
        store<T, AXES>(strip, y, values);
    }
}

// For longer filters. Each span has its own taps and window.
template <class T, class Tap, int AXES>
DEVICE void span_by_span(const Strip& strip) {
    const SeparableParams& params = strip.params;
    const Tile<Tap> tile(strip);
    await_previous_kernel();
    for (i32 y = strip.top; y < strip.bottom; y += RUN) {
        Tap values[RUN];
        const auto load_window = [&](auto& window, int right, int first) {
            T fetched[sizeof window / sizeof(Tap)];
            const Column<T> column(strip, right);
            __syncthreads();
            RowTable::fill(strip, y + first, sizeof window / sizeof(Tap));
            if constexpr (AXES & AXIS_Y) Taps<Tap, AXIS_Y>::load(params, first);
            __syncthreads();
            column.fetch(0, fetched);
            column.receive(y + first, fetched, window);
        };
        if constexpr (AXES & AXIS_Y) {
            sum_t<Tap> sums[RUN] = {};
            for (int first = first_tap(params.settings.column_taps); first < params.settings.column_taps; first += SPAN) {
                Tap window[RUN + SPAN];
                load_window(window, 0, first);
                Taps<Tap, AXIS_Y>::add_terms(sums, window, first, params.settings.column_taps, [](int) {});
            }
#pragma unroll
            for (int r = 0; r < RUN; ++r) values[r] = finish<Tap>(sums[r], params);
        }
        if constexpr (AXES & AXIS_X) {
            sum_t<Tap> sums[RUN] = {};
            // Taps that reach beyond the tile take several fillings of it. With column taps they never do.
            int fill = first_tap(params.settings.row_taps);
            do {
                if constexpr (AXES == AXIS_X) load_window(values, max(fill, 0), 0);
                tile.fill(values, max(-fill, 0));
                const int end = min(fill + params.settings.taps_per_fill, params.settings.row_taps);
                for (int first = fill; first < end; first += SPAN) {
                    Taps<Tap, AXIS_X>::load(params, first);
                    __syncthreads();
                    tile.add_terms(sums, first - fill, first, end);
                    __syncthreads();
                }
            } while (AXES == AXIS_X && (fill += params.settings.taps_per_fill) < params.settings.row_taps);
            tile.transpose(params, sums, values);
        }
        store<T, AXES>(strip, y, values);
    }
}

}  // namespace separable_loop

template <class T, class Tap, int AXES>
struct Separable {
    static DEVICE void run(const SeparableParams& params) {
        using namespace separable_loop;
        if (max(params.settings.row_taps, params.settings.column_taps) <= SPAN) stream_down<T, Tap, AXES>(Strip(params));
        else span_by_span<T, Tap, AXES>(Strip(params));
    }
};
