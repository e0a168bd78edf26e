//! Inversion modulo `p` with the same steps for every value: Bernstein and Yang, "Fast constant-time gcd computation
//! and modular inversion" (2019).

use super::columns::{BITS, LIMBS, Limbs, P, shifted_combination, splat};
use super::simd::Limb;

/// By their theorem 11.2, `(49 * 381 + 57) / 17` steps bring every `g` below `2^381` to zero.
const ROUNDS: usize = ((49 * 381 + 57_usize) / 17).div_ceil(BITS);
const ZERO: Limb = Limb::splat(0);
const ONE: Limb = Limb::splat(1);

/// `numerator / denominator`, or zero if the denominator is. Both must be smaller than `p`, give or take a hundredth.
/// Each round adds at most `p / 2` to the size of the result, which so has bound 11.
#[inline(never)]
pub fn divide(numerator: &Limbs, denominator: &Limbs) -> Limbs {
    // Throughout, `d / f = e / g = numerator / denominator` modulo `p`.
    let (mut fg, mut de) = ([splat(P), *denominator], [[ZERO; LIMBS], *numerator]);
    let mut delta = ONE;
    for _ in 0..ROUNDS {
        let rows = steps(&mut delta, fg[0][0], fg[1][0]);
        for pair in [&mut fg, &mut de] {
            let before = *pair;
            pair.iter_mut().zip(&rows).for_each(|(out, row)| shifted_combination(out, &before, row));
        }
    }
    // `f` is now 1 or -1.
    de[0].map(|limb| limb.wrapping_mul(fg[0][0]))
}

/// Takes 28 steps, which depend only on the lowest limbs. Returns `2^28` times the matrix that they apply to `(f, g)`.
#[inline(never)]
fn steps(delta: &mut Limb, f: Limb, g: Limb) -> [[Limb; 2]; 2] {
    let (mut first, mut second) = ([f, ONE, ZERO], [g, ZERO, ONE]);
    for _ in 0..BITS {
        let (is_positive, is_odd) = ((ZERO - *delta).signed_shr(31), ZERO - (second[0] & ONE));
        let swap = is_positive & is_odd;
        *delta = (*delta ^ swap) - swap + ONE;
        for (f, g) in first.iter_mut().zip(&mut second) {
            *g = *g + (((*f ^ is_positive) - is_positive) & is_odd);
            *f = *f + (*g & swap);
        }
        // Halving `g` is doubling the other row.
        (second[0], first[1], first[2]) = (second[0].signed_shr(1), first[1] + first[1], first[2] + first[2]);
    }
    [first, second].map(|[_, of_f, of_g]| [of_f, of_g])
}
