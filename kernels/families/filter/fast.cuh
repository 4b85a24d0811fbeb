// The strength of FAST corners. Twin of fast.rs.
#pragma once

#include <loops/window/window.cuh>

struct FastScore {
    using Source = WindowTile<u8, TILE_ROWS>;
    using Order = Ordered<u8>;
    using Ring = Many<u32, 16>;
    static constexpr int SIDE = 7, ROWS = TILE_ROWS / (TILE_THREADS / WARP);

    // The `best` over all arcs of each arc's `worst`. Two arcs share eight pixels, and differ in the ninth.
    static DEVICE u32 over_arcs(const Ring& ring, auto worst, auto best) {
        const auto twos = many<8>([&](int k) { return worst(ring[2 * k], ring[2 * k + 1]); });
        const auto fours = many<8>([&](int k) { return worst(twos[k], twos[(k + 1) % 8]); });
        const auto arcs = many<8>([&](int k) {
            return worst(worst(fours[k], fours[(k + 2) % 8]), best(ring[(2 * k + 15) % 16], ring[(2 * k + 8) % 16]));
        });
        return best(best(best(arcs[0], arcs[1]), best(arcs[2], arcs[3])), best(best(arcs[4], arcs[5]), best(arcs[6], arcs[7])));
    }

    // Four outputs, whose windows start at this byte of the tile.
    static DEVICE u32 scores(int byte, int channels) {
        constexpr int COLUMNS[16] = {3, 4, 5, 6, 6, 6, 5, 4, 3, 2, 1, 0, 0, 0, 1, 2};
        const auto at = [&](int column, int row) { return Source::Reader(byte + column * channels).word(row); };
        const auto words = many<16>([&](int k) { return at(COLUMNS[k], COLUMNS[(k + 12) % 16]); });
        const auto smaller = [](u32 a, u32 b) { return Order::smaller(a, b); };
        const auto larger = [](u32 a, u32 b) { return Order::larger(a, b); };
        const auto ring = [&](int unit) { return many<16>([&](int k) { return Order::expand(words[k])[unit]; }); };
        const u32 bright = Order::join(many<2>([&](int unit) { return over_arcs(ring(unit), smaller, larger); }));
        const u32 dark = Order::join(many<2>([&](int unit) { return over_arcs(ring(unit), larger, smaller); }));
        // Two arcs always overlap, so at most one of the differences is above zero.
        return __vsubus4(bright, at(3, 3)) | __vsubus4(at(3, 3), dark);
    }

    static DEVICE void run(const WindowParams& params) {
        const Place place(params);
        const int channels = channel_count(params);
        await_previous_kernel();
        const int shift = Source::start_loading(params, place.x, place.y, TILE_WIDTH + (SIDE - 1) * channels, TILE_ROWS + SIDE - 1);
        Source::finish_loading();
        const int row = warp_id() * ROWS, byte = row * Source::PITCH + shift + 4 * lane_id();
        const auto results = many<ROWS>([&](int r) { return scores(byte + r * Source::PITCH, channels); });
        store_rows<u8, PACK<u8>>(params, place.x + 4 * lane_id(), place.y + row, results);
    }
};
