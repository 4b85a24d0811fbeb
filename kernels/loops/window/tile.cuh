// A piece of the source in shared memory, with its border applied.
//
// The tile keeps the source's alignment, so that it fills by 16-byte copies, and readers take words
// at any byte. That makes every kernel on it serve any channel count, anchor and ROI offset.
#pragma once

#include <base/reciprocal.cuh>
#include "source.cuh"

// It holds up to ROWS rows of SCALARS scalars. Its memory has at least LEAST_BYTES, for a kernel that uses it again.
template <class T, int SCALARS, int ROWS, int THREADS = TILE_THREADS, int LEAST_BYTES = 0>
struct Tile {
    static constexpr int SIZE = sizeof(T), CHUNK = 16 / SIZE;
    static constexpr int PITCH = (SCALARS * SIZE + 15) / 16 * 16 + 32;

    static DEVICE u8* bytes() {
        __shared__ __align__(16) u8 rows[ROWS * PITCH > LEAST_BYTES ? ROWS * PITCH : LEAST_BYTES];
        return rows;
    }

    // Starts to load from scalar `left` and row `top`, which count from the start of the first output's
    // window. It returns the byte of each row at which `left` will be.
    static DEVICE int start_loading(const WindowParams& params, i32 left, i32 top, int scalars, int rows) {
        const i32 start = params.x.start * channel_count(params), y = params.y.start + top;
        const int shift = (u32(u64(params.src.data)) + u32(start + left) * SIZE) % 16;
        // From here on, scalars count from the tile's first byte, which is this scalar of the source.
        const i32 origin = start + left - shift / SIZE;
        const int chunks = (shift + scalars * SIZE + 15) / 16;
        if (params.src.step % 16 == 0 && origin >= 0 && u32(origin) + chunks * CHUNK <= params.src.scalars && y >= 0 && y + rows <= params.y.size) {
            copy_interior(params, params.src.data + u64(u32(origin)) * SIZE, y, chunks, rows);
            return shift;
        }
        const int begin = max(shift / SIZE, start - origin);
        const int end = min(shift / SIZE + scalars, (params.x.last + 1) * channel_count(params) - origin);
        const int skipped = max(-top, 0);
        rows = min(rows, params.y.last + 1 - y);

        const int margin = has_aligned_words(params) ? 0 : PACK<T>;
        int first = max(begin / CHUNK, (max(margin - origin, 0) + CHUNK - 1) / CHUNK);
        int last = min((end + CHUNK - 1) / CHUNK, i32(max(min(i64(params.src.scalars) - margin - origin, i64(PITCH)), 0LL)) / CHUNK);
        if (last <= first) first = last = 0;

        // Rows of a constant border are not copied.
        const bool is_constant = params.border == Border::Constant;
        const int inner_end = is_constant ? min(rows, params.y.size - y) : rows, inner = is_constant ? max(skipped, -y) : skipped;
        if (const Share share(last - first); last > first && share.row < share.down) {
            const int chunk = first + share.column;
            copy_column(params, params.src.data + i64(origin + chunk * CHUNK) * SIZE, bytes() + chunk * 16, y, inner + share.row, inner_end, share.down);
            if (inner > skipped || inner_end < rows) {
                const auto constant = Chunk<Bits<SIZE>, CHUNK>::of_scalars([&](int i) { return Bits<SIZE>(params.border_bits[channel_of(params, origin + chunk * CHUNK + i)]); });
#pragma unroll 1
                for (int row = skipped + share.row; row < rows; row += share.down)
                    if (row < inner || row >= inner_end) constant.write_aligned(bytes() + row * PITCH + chunk * 16);
            }
        }
        const int before = max(min(first * CHUNK, end) - begin, 0), after = max(last * CHUNK, begin);
        if (const int loose = before + max(end - after, 0))
            load_scalars(params, origin - start, top, skipped, rows, loose, [&](int i) { return i < before ? begin + i : after + i - before; });
        return shift;
    }

    // The whole block calls this.
    static DEVICE void finish_loading() {
        finish_copies();
        __syncthreads();
    }

    // Reads words at any scalar of a column of the tile.
    struct Reader {
        const u8* aligned;
        u32 bits;

        DEVICE explicit Reader(int byte) : aligned(bytes() + (SIZE < 4 ? byte & ~3 : byte)), bits(8 * byte) {}

        DEVICE Word<T> word(int row, int index = 0) const {
            const Word<T>* words = reinterpret_cast<const Word<T>*>(aligned + row * PITCH) + index;
            if constexpr (SIZE < 4) return __funnelshift_r(words[0], words[1], bits);
            else return words[0];
        }
    };

private:
    // Loads that a thread waits for together.
    static constexpr int BATCH = 4;
    static_assert(PITCH / 16 <= THREADS);

    // The threads in rows of `across`, of which `down` are whole.
    struct Share {
        int row, column, down;

        DEVICE explicit Share(int across) {
            const f32 inverse = rough_inverse(across);
            row = (threadIdx.x + 0.5f) * inverse, column = threadIdx.x - row * across, down = (THREADS + 0.5f) * inverse;
        }
    };

    // Most tiles are aligned and meet no border, and these kernels are bound by their instructions.
    static DEVICE void copy_interior(const WindowParams& params, const u8* column, i32 top, int chunks, int rows) {
        const Share share(chunks);
        if (share.row >= share.down) return;
        const u8* from = rows_below(column + share.column * 16, top + share.row, params.src.step);
        u8* to = bytes() + share.row * PITCH + share.column * 16;
#pragma unroll 1
        for (int left = rows - share.row; left > 0;) {
#pragma unroll
            for (int i = 0; i < 4; ++i, left -= share.down, to += share.down * PITCH, from = rows_below(from, share.down, params.src.step))
                if (left > 0) copy_to_shared<16>(from, to);
        }
    }

    static DEVICE bool has_aligned_words(const WindowParams& params) { return SIZE >= 4 || params.src.step % 4 == 0; }

    // A chunk of every `down`-th row from `row` on, at any step and with the border's rows.
    static DEVICE void copy_column(const WindowParams& params, const u8* column, u8* to, i32 top, int row, int rows, int down) {
        const auto source = [&](int row) { return rows_below(column, border_index(top + row, params.y.size, params.border), params.src.step); };
        if (has_aligned_words(params)) {
#pragma unroll 1
            for (; row < rows; row += down) {
                const u8* from = source(row);
                if (params.src.step % 16 == 0) {
                    copy_to_shared<16>(from, to + row * PITCH);
                } else {
#pragma unroll
                    for (int i = 0; i < 16; i += 4) copy_to_shared<4>(from + i, to + row * PITCH + i);
                }
            }
            return;
        }
        // These words must be shifted into line, so a batch's loads all come before their uses.
#pragma unroll 1
        for (; row < rows; row += BATCH * down) {
            const auto froms = many<BATCH>([&](int j) { return source(min(row + j * down, rows - 1)); });
            const auto chunks = many<BATCH>([&](int j) { return Chunk<u8, 16>::read_shifted(froms[j]); });
#pragma unroll
            for (int j = 0; j < BATCH; ++j)
                if (row + j * down < rows) chunks[j].write_aligned(to + (row + j * down) * PITCH);
        }
    }

    // The `count` scalars of each row that no chunk holds are shared out, so that an edge is not one thread's.
    template <class PlaceOf>
    static DEVICE void load_scalars(const WindowParams& params, i32 left, i32 top, int first_row, int rows, int count, PlaceOf place_of) {
        const int across = min(count, THREADS);
        const Share share(across);
        const int first = share.row, down = share.down;
        if (first >= down) return;
#pragma unroll 1
        for (int i = share.column; i < count; i += across) {
            const int place = place_of(i);
            const SourceColumn<T> column(params, left + place);
#pragma unroll 1
            for (int row = first_row + first; row < rows; row += BATCH * down) {
                const auto values = many<BATCH>([&](int j) { return column.at(params, top + min(row + j * down, rows - 1)); });
#pragma unroll
                for (int j = 0; j < BATCH; ++j)
                    if (row + j * down < rows) reinterpret_cast<Bits<SIZE>*>(bytes() + (row + j * down) * PITCH)[place] = values[j];
            }
        }
    }
};
