//! RFC 9380's `BLS12381G1_XMD:SHA-256_SSWU_RO_`, with arkworks' constants. Only labels are hashed, and they are public.

use std::array::from_fn;

use ark_bls12_381::{Fq, g1};
use ark_ec::hashing::curve_maps::swu::SWUConfig;
use ark_ec::hashing::curve_maps::wb::WBConfig;
use ark_ec::short_weierstrass::SWCurveConfig;
use ark_ff::{BigInt, BigInteger, MontFp, PrimeField};
use sha2::{Digest, Sha256};

use super::chain::times_minus_z;
use super::coordinate::Coordinate;
use super::field::{Fp, Wide};
use super::group::Group;
use super::lanes::{Lanes, Mask};
use super::simd::LANES;
use super::{G1, integer_from_be_bytes};

type Isogenous = <g1::Config as WBConfig>::IsogenousCurve;

const A: Fp = Fp::constant(Isogenous::COEFF_A);
const B: Fp = Fp::constant(Isogenous::COEFF_B);
const Z: Fp = Fp::constant(Isogenous::ZETA);
const ROOT_OF_MINUS_Z: Fp = Fp::constant(MontFp!(
    "674008237974212438248723729577393239183484355108025529917084410198223800758598092373770506194640977045288353413059"
));
/// The highest degree in the isogeny.
const DEGREE: usize = 15;

/// Hashes the message under each tag, four to a result.
pub fn hash_to_g1_vartime(message: &[u8], tags: &[[String; LANES]]) -> Vec<G1> {
    let on_curve = |tags: &[String; LANES]| {
        let inputs = tags.each_ref().map(|tag| hash_to_field(message, tag.as_bytes()));
        let [first, second] = [0, 1].map(|i| map_to_curve(inputs.map(|pair| pair[i])));
        first.plus(&second)
    };
    let points: Vec<G1> = tags.iter().map(on_curve).collect();
    // Multiplying by `1 - z` clears the cofactor. The chain fails only where the result would be the identity.
    times_minus_z(&G1::to_entries(&points)).iter().zip(&points).map(|(multiple, point)| multiple.plus(point)).collect()
}

/// Sections 5.2 and 5.3.1, for a tag of at most 255 bytes. arkworks' own reduces a byte at a time, which is slow.
fn hash_to_field(message: &[u8], tag: &[u8]) -> [Fq; 2] {
    const TWO_TO_THE_256: Fq = Fq::new(BigInt([0, 0, 0, 0, 1, 0]));
    let tag_length = u8::try_from(tag.len()).expect("tags are short");
    let finish = |hash: Sha256, index: u8| -> [u8; 32] {
        hash.chain_update([index]).chain_update(tag).chain_update([tag_length]).finalize().into()
    };
    let seed = finish(Sha256::new_with_prefix([0; 64]).chain_update(message).chain_update(128_u16.to_be_bytes()), 0);
    let mut block = [0; 32];
    let [a, b, c, d] = [1, 2, 3, 4].map(|index| {
        block = finish(Sha256::new_with_prefix(from_fn::<_, 32, _>(|i| seed[i] ^ block[i])), index);
        Fq::from(integer_from_be_bytes(&[[0; 16].as_slice(), &block].concat()))
    });
    [a * TWO_TO_THE_256 + b, c * TWO_TO_THE_256 + d]
}

/// Simplified SWU (appendix F.2), then the isogeny (appendix E.2).
pub(super) fn map_to_curve(inputs: [Fq; LANES]) -> G1 {
    let u = Fp::new(inputs);
    let zuu = Z * u.square();
    let t = zuu.square() + zuu;
    let numerator = B * (t + Fp::ONE);
    let mut denominator = -t;
    denominator.assign_if(t.is_zero(), &Z);
    let denominator = A * denominator;

    // The curve's right-hand side at that fraction is `top / cube`.
    let square = denominator.square();
    let cube = square * denominator;
    let top = (numerator.square() + A * square) * numerator + B * cube;
    let root = (top * cube * cube.square()).inverse_root() * top * cube;
    let mut chosen = [zuu * numerator, zuu * u * root * ROOT_OF_MINUS_Z];
    chosen.assign_if((root.square() * cube - top).is_zero(), &[numerator, root]);
    let [numerator, mut y] = chosen;
    let [wanted, found] = [inputs, y.to_ark()].map(|lanes| lanes.map(|element| element.into_bigint().is_odd()));
    y.assign_if(Mask::new(|lane| wanted[lane] != found[lane]), &-y);
    isogeny(numerator, denominator, y)
}

fn isogeny(numerator: Fp, denominator: Fp, y: Fp) -> G1 {
    // `x^i`, all over the same denominator, which cancels.
    let mut powers = [Fp::ONE; DEGREE + 1];
    for i in 1..=DEGREE {
        powers[i] = powers[i - 1] * numerator;
    }
    let mut scale = Fp::ONE;
    for power in powers[..DEGREE].iter_mut().rev() {
        scale = scale * denominator;
        *power = *power * scale;
    }
    let at_x = |coefficients: &[Fq]| {
        let mut sum = Wide::ZERO;
        for (coefficient, power) in coefficients.iter().zip(&powers) {
            sum.add(&Fp::constant(*coefficient).wide(power));
        }
        sum.reduce()
    };
    let map = g1::Config::ISOGENY_MAP;
    let (x_below, y_below) = (at_x(map.x_map_denominator), at_x(map.y_map_denominator));
    G1 { x: at_x(map.x_map_numerator) * y_below, y: y * at_x(map.y_map_numerator) * x_below, z: x_below * y_below }
}
