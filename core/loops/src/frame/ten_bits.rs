//! UYVP: each two pixels' Cb, Y, Cr and Y are ten bits each of five bytes. Twin of `ten_bits.cuh`.

use bytemuck::cast;
use oxpp_base::simd::store::CACHE_LINE;
use oxpp_base::simd::{Token, dispatch};

pub const GROUP_BYTES: usize = 5;
/// A cache line of a component has a word for each group.
const GROUPS: usize = CACHE_LINE / size_of::<u32>();
/// A group is moved as a `u64`, which reaches this far beyond it.
pub const OVERREACH: usize = size_of::<u64>() - GROUP_BYTES;

/// Where Cb, Y, Cr and Y are in a group's number.
const fn shifts(is_big_endian: bool) -> [u32; 4] {
    if is_big_endian { [54, 44, 34, 24] } else { [0, 10, 20, 30] }
}

/// Gives both pixels of a group its chroma.
///
/// # Safety
/// `components` must lead to `lines` writable cache lines of luma and of each chroma. `packed` must have their groups
/// and [`OVERREACH`] bytes more.
pub unsafe fn unpack<const BIG_ENDIAN: bool>(token: Token, packed: *const u8, components: &[*mut u8], lines: usize) {
    let [cb, left, cr, right] = shifts(BIG_ENDIAN);
    dispatch!(token, simd => for line in 0..lines {
        let mut words = [[0_u32; GROUPS]; 3];
        #[allow(clippy::needless_range_loop, reason = "it indexes three rows")]
        for i in 0..GROUPS {
            // SAFETY: the group and the bytes after it are readable.
            let bytes = unsafe { *packed.add((line * GROUPS + i) * GROUP_BYTES).cast() };
            let group = if BIG_ENDIAN { u64::from_be_bytes(bytes) } else { u64::from_le_bytes(bytes) };
            let sample = |shift: u32| (group >> shift) as u32 & 0x3ff;
            words[0][i] = sample(left) | sample(right) << 16;
            (words[1][i], words[2][i]) = (sample(cb) | sample(cb) << 16, sample(cr) | sample(cr) << 16);
        }
        for c in 0..3 {
            // SAFETY: the line is writable.
            unsafe { *components[c].add(line * CACHE_LINE).cast::<[u8; CACHE_LINE]>() = cast(words[c]) };
        }
    });
}

/// Takes the chroma of each group's first pixel. Samples must have ten bits.
///
/// # Safety
/// As for [`unpack`], but `packed` is the writable side.
pub unsafe fn pack<const BIG_ENDIAN: bool>(token: Token, packed: *mut u8, components: &[*mut u8], lines: usize) {
    let [cb, left, cr, right] = shifts(BIG_ENDIAN);
    dispatch!(token, simd => for line in 0..lines {
        let (mut words, mut groups) = ([[0_u32; GROUPS]; 3], [0; GROUPS]);
        for c in 0..3 {
            // SAFETY: the line is readable.
            words[c] = cast(unsafe { *components[c].add(line * CACHE_LINE).cast::<[u8; CACHE_LINE]>() });
        }
        for i in 0..GROUPS {
            let first = |c: usize| u64::from(words[c][i] & 0xffff);
            let group = first(1) << cb | first(0) << left | first(2) << cr | u64::from(words[0][i] >> 16) << right;
            groups[i] = if BIG_ENDIAN { group.to_be() } else { group.to_le() };
        }
        for (i, &group) in groups.iter().enumerate() {
            // SAFETY: the group and the bytes after it are writable. The next group overwrites those.
            unsafe { packed.add((line * GROUPS + i) * GROUP_BYTES).cast::<u64>().write_unaligned(group) };
        }
    });
}
