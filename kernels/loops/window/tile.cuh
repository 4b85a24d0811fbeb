// A piece of the source in shared memory, with its border applied.
//
// The tile keeps the source's alignment, so that it fills by 16-byte copies, and readers take words
// at any byte. That makes every kernel on it serve any channel count, anchor and ROI offset.
#pragma once

#include "source.cuh"

// It holds up to ROWS rows of SCALARS scalars.
template <class T, int SCALARS, int ROWS, int THREADS = TILE_THREADS>
struct Tile {
    static constexpr int SIZE = sizeof(T), CHUNK = 16 / SIZE;
    static constexpr int PITCH = (SCALARS * SIZE + 15) / 16 * 16 + 32;

    static DEVICE u8* bytes() {
        __shared__ __align__(16) u8 rows[ROWS * PITCH];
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
        const bool aligned = params.src.step % 16 == 0;
        if (aligned && origin >= 0 && u32(origin) + chunks * CHUNK <= params.src.scalars && y >= 0 && y + rows <= params.y.size) {
            copy_interior(params, params.src.data + u64(u32(origin)) * SIZE, y, chunks, rows);
            return shift;
        }
        const int begin = max(shift / SIZE, start - origin);
        const int end = min(shift / SIZE + scalars, (params.x.last + 1) * channel_count(params) - origin);
        const int skipped = max(-top, 0);
        rows = min(rows, params.y.last + 1 - y);

        const int margin = aligned || SIZE >= 4 ? 0 : PACK<T>;
        int first = max(begin / CHUNK, (max(margin - origin, 0) + CHUNK - 1) / CHUNK);
        int last = min((end + CHUNK - 1) / CHUNK, i32(max(min(i64(params.src.scalars) - margin - origin, i64(PITCH)), 0LL)) / CHUNK);
        const bool has_constant_rows = params.border == Border::Constant && (y < 0 || y + rows > params.y.size);
        if (last <= first || has_constant_rows) first = last = 0;

        if (const int chunk = first + threadIdx.x % ACROSS; chunk < last) {
            const u8* column = params.src.data + i64(origin + chunk * CHUNK) * SIZE;
#pragma unroll 1
            for (int row = skipped + threadIdx.x / ACROSS; row < rows; row += THREADS / ACROSS) {
                const u8* from = rows_below(column, border_index(y + row, params.y.size, params.border), params.src.step);
                copy_chunk(from, bytes() + row * PITCH + chunk * 16, aligned);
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
    // Threads that share the chunks of a row.
    static constexpr int ACROSS = PITCH <= 256 ? 16 : PITCH <= 512 ? 32 : PITCH <= 1024 ? 64 : 128;

    // Most tiles are aligned and meet no border, and these kernels are bound by their instructions.
    static DEVICE void copy_interior(const WindowParams& params, const u8* column, i32 top, int chunks, int rows) {
        constexpr int DOWN = THREADS / ACROSS;
        const int chunk = threadIdx.x % ACROSS, first = threadIdx.x / ACROSS;
        if (chunk >= chunks) return;
        const u8* from = rows_below(column + chunk * 16, top + first, params.src.step);
        u8* to = bytes() + first * PITCH + chunk * 16;
        const i64 stride = i64(DOWN) * params.src.step;
#pragma unroll
        for (int row = 0; row < ROWS; row += DOWN, from += stride)
            if (row < rows - first) copy_chunk(from, to + row * PITCH, true);
    }

    static DEVICE void copy_chunk(const u8* from, u8* to, bool aligned) {
        if (aligned) return copy_to_shared<16>(from, to);
        const u32 offset = SIZE < 4 ? u64(from) % 4 : 0;
        const u32* words = reinterpret_cast<const u32*>(from - offset);
        const auto word = [&](int i) { return SIZE < 4 ? __funnelshift_r(words[i], words[i + 1], 8 * offset) : words[i]; };
        *reinterpret_cast<uint4*>(to) = {word(0), word(1), word(2), word(3)};
    }

    // The `count` scalars of each row that no chunk holds are shared out, so that an edge is not one thread's.
    template <class PlaceOf>
    static DEVICE void load_scalars(const WindowParams& params, i32 left, i32 top, int first_row, int rows, int count, PlaceOf place_of) {
        constexpr int BATCH = 4;
        const int across = min(count, THREADS), down = THREADS / across, first = threadIdx.x / across;
        if (first >= down) return;
#pragma unroll 1
        for (int i = threadIdx.x - first * across; i < count; i += across) {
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
