// The scalar types, spelled as in Rust, and the twins of core/base's `shared.rs`.
#pragma once

using u8 = unsigned char;
using i8 = signed char;
using u16 = unsigned short;
using i16 = short;
using u32 = unsigned;
using i32 = int;
using u64 = unsigned long long;
using i64 = long long;
using usize = u64;
using f32 = float;
using f64 = double;

template <class Params, class Settings>
struct WithSettings : Params {
    Settings settings;
};

struct NoSettings {};

struct SettingsBytes {
    u64 words[4];

    template <class Settings>
    __device__ __forceinline__ const Settings& as() const { return *reinterpret_cast<const Settings*>(words); }
};
