//! Four integers side by side, in WebAssembly's vector instructions. Other targets, which only test, get plain arrays.

use std::ops::{Add, BitAnd, BitXor, Mul, Sub};

pub use backend::{Limb, Pair};

pub const LANES: usize = 4;

/// Four integers modulo `2^64`, which take two vectors.
#[derive(Clone, Copy)]
pub struct Column(pub [Pair; 2]);

macro_rules! operators {
    ($($name:ident $method:ident($a:ident: $type:ty, $b:ident) -> $output:ty = $body:expr;)+) => {
        $(impl $name for $type {
            type Output = $output;
            #[inline(always)]
            fn $method(self, $b: Self) -> $output {
                let $a = self;
                $body
            }
        })+
    };
}
pub(super) use operators;

operators! {
    Add add(a: Column, b) -> Column = Column([a.0[0] + b.0[0], a.0[1] + b.0[1]]);
    Sub sub(a: Column, b) -> Column = Column([a.0[0] - b.0[0], a.0[1] - b.0[1]]);
}

impl Limb {
    #[inline(always)]
    pub const fn splat(value: i32) -> Self {
        Self::new([value; LANES])
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod backend {
    use std::arch::wasm32::*;

    use super::*;

    /// Four 32-bit integers.
    #[derive(Clone, Copy)]
    pub struct Limb(v128);

    /// Two integers modulo `2^64`.
    #[derive(Clone, Copy)]
    pub struct Pair(v128);

    operators! {
        Add add(a: Limb, b) -> Limb = Limb(i32x4_add(a.0, b.0));
        Sub sub(a: Limb, b) -> Limb = Limb(i32x4_sub(a.0, b.0));
        BitAnd bitand(a: Limb, b) -> Limb = Limb(v128_and(a.0, b.0));
        BitXor bitxor(a: Limb, b) -> Limb = Limb(v128_xor(a.0, b.0));
        Mul mul(a: Limb, b) -> Column =
            Column([Pair(i64x2_extmul_low_i32x4(a.0, b.0)), Pair(i64x2_extmul_high_i32x4(a.0, b.0))]);
        Add add(a: Pair, b) -> Pair = Pair(i64x2_add(a.0, b.0));
        Sub sub(a: Pair, b) -> Pair = Pair(i64x2_sub(a.0, b.0));
    }

    impl Limb {
        #[inline(always)]
        pub const fn new([a, b, c, d]: [i32; LANES]) -> Self {
            Self(i32x4(a, b, c, d))
        }

        #[inline(always)]
        pub fn lanes(self) -> [i32; LANES] {
            [i32x4_extract_lane::<0>, i32x4_extract_lane::<1>, i32x4_extract_lane::<2>, i32x4_extract_lane::<3>]
                .map(|lane| lane(self.0))
        }

        #[inline(always)]
        pub fn wrapping_mul(self, other: Self) -> Self {
            Self(i32x4_mul(self.0, other.0))
        }

        #[inline(always)]
        pub fn signed_shr(self, bits: u32) -> Self {
            Self(i32x4_shr(self.0, bits))
        }

        #[inline(always)]
        pub fn rearranged(self, order: [usize; LANES]) -> Self {
            Self(i8x16_swizzle(self.0, Self::new(order.map(|lane| 0x0302_0100 + 0x0404_0404 * lane as i32)).0))
        }
    }

    impl Column {
        #[inline(always)]
        pub const fn splat(value: i64) -> Self {
            Self([Pair(i64x2(value, value)); 2])
        }

        #[inline(always)]
        pub fn unsigned_shr(self, bits: u32) -> Self {
            Self(self.0.map(|pair| Pair(u64x2_shr(pair.0, bits))))
        }

        #[inline(always)]
        pub fn low_half(self) -> Limb {
            Limb(i32x4_shuffle::<0, 2, 4, 6>(self.0[0].0, self.0[1].0))
        }
    }
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
mod backend {
    use super::*;

    #[derive(Clone, Copy)]
    pub struct Limb([i32; LANES]);

    #[derive(Clone, Copy)]
    pub struct Pair([i64; 2]);

    #[inline(always)]
    fn zip<T: Copy, U>(a: [T; LANES], b: [T; LANES], f: impl Fn(T, T) -> U) -> [U; LANES] {
        [f(a[0], b[0]), f(a[1], b[1]), f(a[2], b[2]), f(a[3], b[3])]
    }

    operators! {
        Add add(a: Limb, b) -> Limb = Limb(zip(a.0, b.0, i32::wrapping_add));
        Sub sub(a: Limb, b) -> Limb = Limb(zip(a.0, b.0, i32::wrapping_sub));
        BitAnd bitand(a: Limb, b) -> Limb = Limb(zip(a.0, b.0, i32::bitand));
        BitXor bitxor(a: Limb, b) -> Limb = Limb(zip(a.0, b.0, i32::bitxor));
        Mul mul(a: Limb, b) -> Column = Column::new(zip(a.0, b.0, |a, b| i64::from(a).wrapping_mul(b.into())));
        Add add(a: Pair, b) -> Pair = Pair([a.0[0].wrapping_add(b.0[0]), a.0[1].wrapping_add(b.0[1])]);
        Sub sub(a: Pair, b) -> Pair = Pair([a.0[0].wrapping_sub(b.0[0]), a.0[1].wrapping_sub(b.0[1])]);
    }

    impl Limb {
        pub const fn new(lanes: [i32; LANES]) -> Self {
            Self(lanes)
        }

        pub fn lanes(self) -> [i32; LANES] {
            self.0
        }

        pub fn wrapping_mul(self, other: Self) -> Self {
            Self(zip(self.0, other.0, i32::wrapping_mul))
        }

        pub fn signed_shr(self, bits: u32) -> Self {
            Self(self.0.map(|lane| lane >> bits))
        }

        pub fn rearranged(self, order: [usize; LANES]) -> Self {
            Self(order.map(|lane| self.0[lane]))
        }
    }

    impl Column {
        const fn new([a, b, c, d]: [i64; LANES]) -> Self {
            Self([Pair([a, b]), Pair([c, d])])
        }

        fn lanes(self) -> [i64; LANES] {
            let Self([Pair([a, b]), Pair([c, d])]) = self;
            [a, b, c, d]
        }

        pub const fn splat(value: i64) -> Self {
            Self::new([value; LANES])
        }

        pub fn unsigned_shr(self, bits: u32) -> Self {
            Self::new(self.lanes().map(|lane| (lane as u64 >> bits) as i64))
        }

        pub fn low_half(self) -> Limb {
            Limb(self.lanes().map(|lane| lane as i32))
        }
    }
}
