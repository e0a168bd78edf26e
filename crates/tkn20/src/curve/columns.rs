//! The multiplications and the reduction behind `field`, on bare limbs. They are unrolled by macro, so their speed does
//! not rest on the optimiser's choices: loops that it unrolls by itself add the newest term first, and run slower.

use std::num::Wrapping;

use ark_bls12_381::Fq;
use ark_ff::{BigInt, PrimeField};

pub const LIMBS: usize = 14;
pub const BITS: usize = 28;
pub const MASK: i64 = (1 << BITS) - 1;
pub const HALF: i64 = 1 << (BITS - 1);
pub const P: Limbs = unpack(Fq::MODULUS);
/// `1 / 2^28` modulo `p`.
const INVERSE_RADIX: Limbs = unpack(BigInt!(
    "0x19fc31b1fd61c2b446325598bbef9c7a5de40cc3f43940de3a59f5961f5b36c7b6b818f8f152c07e7a4c203d202faabb"
));
/// `-1 / p` modulo `2^64`.
const P_INVERSE: Word = Wrapping(Fq::INV as i64);

/// Lane 14 is zero, and lane 15 is spare.
pub type Limbs = [i32; 16];
/// Lane 27 is spare.
pub type Columns = [Word; 28];
pub type Word = Wrapping<i64>;

/// An array of `$body` for each index, evaluated in order.
macro_rules! unrolled {
    ($i:ident < 14 => $body:expr) => { unrolled!($i in 0 1 2 3 4 5 6 7 8 9 10 11 12 13 => $body) };
    ($i:ident < 16 => $body:expr) => { unrolled!($i in 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 => $body) };
    ($i:ident < 28 => $body:expr) => {
        unrolled!($i in 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 => $body)
    };
    ($i:ident in $($value:literal)+ => $body:expr) => { [$({ let $i: usize = $value; $body }),+] };
}
pub(super) use unrolled;

/// Multiplies two limbs at a time. This beats `column` only when no reduction runs beside it.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
pub fn wide_product(a: &Limbs, b: &Limbs) -> Columns {
    use std::arch::wasm32::*;

    // Operands that the optimiser can see into get a 64-bit multiply, which x86 has to emulate.
    let zero = std::hint::black_box(i32x4_splat(0));
    let quad = |limbs: &Limbs, i: usize| i32x4(limbs[4 * i], limbs[4 * i + 1], limbs[4 * i + 2], limbs[4 * i + 3]);
    let rows = unrolled!(i < 14 => v128_or(i32x4_splat(a[i]), zero));
    let even = unrolled!(i in 0 1 2 3 => v128_or(quad(b, i), zero));
    // Odd rows take `b` one limb up, so that their products land on the same pairs of columns.
    let below = [zero, even[0], even[1], even[2]];
    let odd = unrolled!(i in 0 1 2 3 => v128_or(i32x4_shuffle::<3, 4, 5, 6>(below[i], even[i]), zero));
    let pairs = unrolled!(pair < 14 => {
        let mut sum = i64x2_splat(0);
        let _ = unrolled!(i < 14 => if let Some(half) = pair.checked_sub(i / 2) && half < 7 + i % 2 {
            let limbs = [even, odd][i % 2][half / 2];
            let product = match half % 2 {
                0 => i64x2_extmul_low_i32x4(rows[i], limbs),
                _ => i64x2_extmul_high_i32x4(rows[i], limbs),
            };
            sum = i64x2_add(sum, product);
        });
        sum
    });
    unrolled!(k < 28 => Wrapping([i64x2_extract_lane::<0>(pairs[k / 2]), i64x2_extract_lane::<1>(pairs[k / 2])][k % 2]))
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
#[inline(always)]
pub fn wide_product(a: &Limbs, b: &Limbs) -> Columns {
    let (a, b, mut diagonals) = (words(a), words(b), Wrapping(0));
    unrolled!(k < 28 => column(k, &a, &b, &mut diagonals))
}

#[inline(always)]
pub fn wide_square(a: &Limbs) -> Columns {
    let a = words(a);
    unrolled!(k < 28 => square_column(k, &a))
}

/// Montgomery reduction of the columns that `$column` gives. Each of the lowest 13 gives up a digit, which comes back
/// one column higher, times `1 / 2^28` modulo `p`. That is quicker than waiting for a quotient digit, and adds less
/// than `p` in all. An ordinary step clears the 14th column, and adds as much again.
macro_rules! reduced {
    ($k:ident => $column:expr) => {{
        let (p, inverse_radix) = (words(&P), words(&INVERSE_RADIX));
        let (mut digits, mut limbs) = ([Wrapping(0); LIMBS], [0; 16]);
        let [mut carry, mut diagonals, mut quotient] = [Wrapping(0); 3];
        let _ = unrolled!($k < 28 => {
            let mut sum = if $k < 27 { $column } else { Wrapping(0) };
            if let Some(k) = $k.checked_sub(1) {
                sum += column(k, &digits, &inverse_radix, &mut diagonals);
            }
            if let Some(i) = $k.checked_sub(LIMBS) {
                carry += sum + Wrapping(HALF) + if i + 1 < LIMBS { quotient * p[(i + 1) % LIMBS] } else { Wrapping(0) };
                limbs[i] = ((carry.0 & MASK) - HALF) as i32;
            } else if let Some(digit) = digits[..LIMBS - 1].get_mut($k) {
                carry += sum;
                *digit = carry & Wrapping(MASK);
            } else {
                carry += sum;
                quotient = (carry * P_INVERSE) & Wrapping(MASK);
                carry += quotient * p[0];
            }
            carry >>= BITS;
        });
        limbs
    }};
}

#[inline(always)]
pub fn reduce(columns: &Columns) -> Limbs {
    reduced!(k => columns[k])
}

#[inline(always)]
pub fn product(a: &Limbs, b: &Limbs) -> Limbs {
    let (a, b, mut diagonals) = (words(a), words(b), Wrapping(0));
    reduced!(k => column(k, &a, &b, &mut diagonals))
}

#[inline(always)]
pub fn square(a: &Limbs) -> Limbs {
    let a = words(a);
    reduced!(k => square_column(k, &a))
}

pub const fn unpack(BigInt(words): BigInt<6>) -> Limbs {
    unrolled!(i < 16 => {
        let word = i * BITS / 64;
        let low = if word < 6 { words[word % 6] } else { 0 };
        let high = if word < 5 { words[(word + 1) % 6] } else { 0 };
        ((((high as u128) << 64 | low as u128) >> (i * BITS % 64)) as i64 & MASK) as i32
    })
}

/// Column `k` of `a b`, for each `k` in turn, by Karatsuba of arbitrary degree (Weimerskirch and Paar). It takes 105
/// multiplications in place of 196: `a[i] b[j] + a[j] b[i] = (a[i] - a[j]) (b[j] - b[i]) + a[i] b[i] + a[j] b[j]`.
#[inline(always)]
fn column(k: usize, a: &[Word; LIMBS], b: &[Word; LIMBS], diagonals: &mut Word) -> Word {
    let diagonal = a[k % LIMBS] * b[k % LIMBS];
    *diagonals += if k < LIMBS { diagonal } else { -diagonal };
    let mut sum = *diagonals;
    let _ = unrolled!(i < 14 => if let Some(j) = partner(i, k) { sum += (a[i] - a[j]) * (b[j] - b[i]) });
    sum
}

#[inline(always)]
fn square_column(k: usize, a: &[Word; LIMBS]) -> Word {
    let mut sum = Wrapping(0);
    let _ = unrolled!(i < 14 => if let Some(j) = partner(i, k) { sum += a[i] * a[j] });
    sum + sum + if k.is_multiple_of(2) { a[k / 2] * a[k / 2] } else { Wrapping(0) }
}

/// The limb `j > i` with `i + j = column`.
#[inline(always)]
fn partner(i: usize, column: usize) -> Option<usize> {
    if 2 * i < column && column - i < LIMBS { Some(column - i) } else { None }
}

#[inline(always)]
fn words(limbs: &Limbs) -> [Word; LIMBS] {
    unrolled!(i < 14 => Wrapping(limbs[i] as i64))
}
