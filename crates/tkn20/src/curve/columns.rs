//! The multiplications and the reduction behind `field`, on bare limbs. They are unrolled by macro, so their speed
//! does not rest on the optimiser's choices. Each writes to `out` as it goes: a returned array is stored only at the
//! end, and spills until then.

use std::hint::black_box;

use ark_bls12_381::Fq;
use ark_ff::{BigInt, PrimeField};

use super::simd::{Column, Limb, Pair};

pub const LIMBS: usize = 14;
pub const BITS: usize = 28;
pub const MASK: i32 = (1 << BITS) - 1;
pub const HALF: i32 = 1 << (BITS - 1);
pub const P: [i32; LIMBS] = unpack(Fq::MODULUS);
/// `1 / 2^28` modulo `p`.
const INVERSE_RADIX: [i32; LIMBS] = unpack(BigInt!(
    "0x19fc31b1fd61c2b446325598bbef9c7a5de40cc3f43940de3a59f5961f5b36c7b6b818f8f152c07e7a4c203d202faabb"
));

pub type Limbs = [Limb; LIMBS];
pub type Columns = [[Pair; 2]; 2 * LIMBS - 1];

/// An array of `$body` for each index, evaluated in order.
macro_rules! unrolled {
    ($i:ident < 14 => $body:expr) => { unrolled!($i in 0 1 2 3 4 5 6 7 8 9 10 11 12 13 => $body) };
    ($i:ident < 27 => $body:expr) => {
        unrolled!($i in 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 => $body)
    };
    ($i:ident in $($value:literal)+ => $body:expr) => { [$({ let $i: usize = $value; $body }),+] };
}
pub(super) use unrolled;

/// Read through `black_box`: a factor that the optimiser can see into gets a 64-bit multiply, which x86 has to emulate.
struct Constants {
    p: Limbs,
    /// `-1 / p` modulo `2^32`.
    p_inverse: Limb,
    inverse_radix: Limbs,
    /// Limb `j` of `INVERSE_RADIX` less limb `i`, at `[i][j]`.
    differences: [Limbs; LIMBS],
    mask: Limb,
    half: Limb,
}

static CONSTANTS: Constants = Constants {
    p: splat(P),
    p_inverse: Limb::splat(Fq::INV as i32),
    inverse_radix: splat(INVERSE_RADIX),
    differences: unrolled!(i < 14 => splat(unrolled!(j < 14 => INVERSE_RADIX[j] - INVERSE_RADIX[i]))),
    mask: Limb::splat(MASK),
    half: Limb::splat(HALF),
};

pub const ZERO: Column = Column::splat(0);
/// x86 has no signed shift for columns. So each is raised by `2^63`, which leaves its carry `2^35` too high.
const CARRY_EXCESS: Column = Column::splat(1 << (63 - BITS));
const RAISE: Column = Column::splat(i64::MIN.wrapping_sub(1 << (63 - BITS)));
/// Added to a column and taken from its limb, to centre the limb on zero.
const CENTRE: Column = Column::splat(HALF as i64);

/// Karatsuba of arbitrary degree (Weimerskirch and Paar). It takes 105 multiplications in place of 196:
/// `a[i] b[j] + a[j] b[i] = (a[i] - a[j]) (b[j] - b[i]) + a[i] b[i] + a[j] b[j]`.
#[inline(never)]
pub fn product(out: &mut Columns, a: &Limbs, b: &Limbs) {
    let mut diagonals = ZERO;
    let _ = unrolled!(k < 27 => {
        diagonals = slide(diagonals, k, a[k % LIMBS] * b[k % LIMBS]);
        out[k] = add_pairs(diagonals, k, |i, j| (a[i] - a[j]) * (b[j] - b[i])).0;
    });
}

#[inline(never)]
pub fn square(out: &mut Columns, a: &Limbs) {
    let _ = unrolled!(k < 27 => {
        let pairs = add_pairs(ZERO, k, |i, j| a[i] * a[j]);
        out[k] = (pairs + pairs + if k.is_multiple_of(2) { a[k / 2] * a[k / 2] } else { ZERO }).0;
    });
}

#[inline(never)]
pub fn add(out: &mut Limbs, a: &Limbs, b: &Limbs) {
    let _ = unrolled!(i < 14 => out[i] = a[i] + b[i]);
}

#[inline(never)]
pub fn subtract(out: &mut Limbs, a: &Limbs, b: &Limbs) {
    let _ = unrolled!(i < 14 => out[i] = a[i] - b[i]);
}

/// Montgomery reduction. Each of the lowest 13 columns gives up a digit, which comes back one column higher, times
/// `1 / 2^28` modulo `p`. That is quicker than waiting for a quotient digit, and adds less than `p` in all. An ordinary
/// step clears the 14th column, and adds as much again.
#[inline(never)]
pub fn reduce(out: &mut Limbs, columns: &Columns) {
    let Constants { p, p_inverse, inverse_radix, differences, mask, half } = black_box(&CONSTANTS);
    let (mut digits, mut quotient) = ([Limb::splat(0); LIMBS], Limb::splat(0));
    let mut diagonals = black_box(RAISE);
    let mut sum = Column(columns[0]) + diagonals + CARRY_EXCESS;
    let _ = unrolled!(k < 27 => {
        // `sum` is column `k`. It is finished here, and the next is begun.
        if k < LIMBS - 1 {
            digits[k % LIMBS] = sum.low_half() & *mask;
        } else if k == LIMBS - 1 {
            quotient = sum.low_half().wrapping_mul(*p_inverse) & *mask;
            sum = sum + quotient * p[0];
            diagonals = diagonals + CENTRE;
        } else {
            out[k % LIMBS] = (sum.low_half() & *mask) - *half;
        }
        if k != LIMBS - 1 {
            diagonals = slide(diagonals, k, digits[k % LIMBS] * inverse_radix[k % LIMBS]);
        }
        let mut next = diagonals + columns.get(k + 1).copied().map_or(ZERO, Column);
        if (LIMBS - 1..2 * LIMBS - 2).contains(&k) {
            next = next + quotient * p[(k + 2) % LIMBS];
        }
        sum = add_pairs(next, k, |i, j| (digits[i] - digits[j]) * differences[i][j]) + sum.unsigned_shr(BITS as u32);
    });
    out[LIMBS - 1] = (sum.low_half() & *mask) - *half;
}

/// `factor a`, less the nearest multiple of `p`, which the top limb tells.
#[inline(never)]
pub fn small_multiple(out: &mut Limbs, a: &Limbs, factor: i32) {
    let Constants { p, mask, half, .. } = black_box(&CONSTANTS);
    let [factor, ratio] = black_box([factor, factor * ((1 << BITS) / P[LIMBS - 1])].map(Limb::splat));
    let quotient = black_box((a[LIMBS - 1] * ratio + CENTRE).unsigned_shr(BITS as u32).low_half());
    let (offset, mut sum) = (black_box(RAISE + CENTRE), Column::splat(i64::MIN));
    let _ = unrolled!(i < 14 => {
        sum = a[i] * factor - quotient * p[i] + offset + sum.unsigned_shr(BITS as u32);
        out[i] = (sum.low_half() & *mask) - *half;
    });
}

/// `(a x + b y) / 2^28` modulo `p`, for `|x| + |y| <= 2^28`. It adds at most `p / 2`, and nothing to an exact quotient.
#[inline(never)]
pub fn shifted_combination(out: &mut Limbs, [a, b]: &[Limbs; 2], &[x, y]: &[Limb; 2]) {
    let Constants { p, p_inverse, mask, half, .. } = black_box(&CONSTANTS);
    let lowest = a[0] * x + b[0] * y + Column::splat(i64::MIN);
    let quotient = ((lowest.low_half().wrapping_mul(*p_inverse) + *half) & *mask) - *half;
    let (offset, mut sum) = (black_box(RAISE + CENTRE), lowest + quotient * p[0]);
    let _ = unrolled!(i < 14 => if let Some(below) = i.checked_sub(1) {
        sum = a[i] * x + b[i] * y + quotient * p[i] + offset + sum.unsigned_shr(BITS as u32);
        out[below] = (sum.low_half() & *mask) - *half;
    });
    out[LIMBS - 1] = sum.unsigned_shr(BITS as u32).low_half();
}

pub const fn unpack(BigInt(words): BigInt<6>) -> [i32; LIMBS] {
    unrolled!(i < 14 => {
        let word = i * BITS / 64;
        let high = if word < 5 { words[(word + 1) % 6] } else { 0 };
        (((high as u128) << 64 | words[word] as u128) >> (i * BITS % 64)) as i32 & MASK
    })
}

pub const fn splat(limbs: [i32; LIMBS]) -> Limbs {
    unrolled!(i < 14 => Limb::splat(limbs[i]))
}

/// The terms `a[i] b[i]` of column `k`, from those of the column before. Each comes at `i`, and goes at `i + 14`.
#[inline(always)]
fn slide(diagonals: Column, k: usize, diagonal: Column) -> Column {
    if k < LIMBS { diagonals + diagonal } else { diagonals - diagonal }
}

/// Adds a term for each two limbs `i < j` with `i + j = k`.
#[inline(always)]
fn add_pairs(mut sum: Column, k: usize, term: impl Fn(usize, usize) -> Column) -> Column {
    let _ = unrolled!(i < 14 => if 2 * i < k && k - i < LIMBS { sum = sum + term(i, k - i) });
    sum
}
