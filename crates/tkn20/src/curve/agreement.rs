//! Seeded property tests of this module against stock arkworks, edge values included. They run natively, where bounds
//! are checked too, and in WebAssembly from tests/abe/arithmetic.test.ts.

use ark_bls12_381::{Bls12_381, Fq, Fq2, Fq6, G1Projective, g1};
use ark_ec::hashing::HashToCurve;
use ark_ec::hashing::curve_maps::wb::WBMap;
use ark_ec::hashing::map_to_curve_hasher::{MapToCurve, MapToCurveBasedHasher};
use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ec::{CurveGroup, PrimeGroup};
use ark_ff::field_hashers::DefaultFieldHasher;
use ark_ff::{AdditiveGroup, Field, PrimeField, Zero};

use super::coordinate::{Coordinate, Fp2};
use super::field::Fp;
use super::group::MINUS_Z;
use super::point::Point;
use super::*;
use crate::hashes::Xof;

macro_rules! properties {
    ($($name:ident),+) => {
        /// Checks one property, and returns false if there is no such. A failure traps.
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        extern "C" fn check_property(index: usize, seed: u8) -> bool {
            [$($name),+].get(index).map(|property| property(&mut Xof::new(b"", &[seed]))).is_some()
        }

        mod natively {
            $(#[test]
            fn $name() {
                super::$name(&mut super::Xof::new(b"", b""));
            })+
        }
    };
}

properties!(base_field, bounds, extension_fields, points, multiples, subgroups, pairings, hashing);

fn fq(random: &mut Xof) -> Fq {
    Fq::from_le_bytes_mod_order(&*random.bytes::<64>())
}

fn fq2(random: &mut Xof) -> Fq2 {
    Fq2::new(fq(random), fq(random))
}

fn fq12(mut draw: impl FnMut() -> Fq) -> Fq12 {
    Fq12::from_base_prime_field_elems((0..12).map(|_| draw())).unwrap()
}

/// Values at the edges, both as numbers and as limbs, then random ones.
fn samples(random: &mut Xof) -> Vec<Fq> {
    let two = Fq::from(2);
    let in_every_limb = |limb: u64| (0..13).map(|i| two.pow([28 * i]) * Fq::from(limb)).sum::<Fq>();
    let mut edges = vec![Fq::ZERO, Fq::ONE, two, two.inverse().unwrap(), two.pow([364]), two.pow([380])];
    edges.extend([(1 << 27) - 1, 1 << 27, (1 << 28) - 1].map(in_every_limb));
    let forms = [Fq::ONE, two.pow([384]).inverse().unwrap(), two.pow([392]).inverse().unwrap()];
    let edges = edges.iter().flat_map(|edge| forms.map(|form| form * edge)).flat_map(|edge| [edge, -edge]);
    edges.chain((0..40).map(|_| fq(random))).collect()
}

/// A point of the curve, which is almost surely outside the subgroup.
pub fn curve_point<C: SWCurveConfig>(random: &mut Xof) -> Affine<C> {
    loop {
        let parts =
            (0..C::BaseField::extension_degree()).map(|_| PrimeField::from_le_bytes_mod_order(&*random.bytes::<64>()));
        let x = C::BaseField::from_base_prime_field_elems(parts).unwrap();
        if let Some(point) = Affine::get_point_from_x_unchecked(x, false) {
            return point;
        }
    }
}

fn member<C: SWCurveConfig<ScalarField = Fr>>(random: &mut Xof) -> Affine<C> {
    (C::GENERATOR * random.scalar()).into_affine()
}

fn base_field(random: &mut Xof) {
    let samples = samples(random);
    for &a in &samples {
        let x = Fp::new(a);
        assert_eq!([x, -x, x.square(), x.inverse()].map(Fp::to_ark), [a, -a, a * a, a.inverse().unwrap_or_default()]);
        for &b in &samples {
            let y = Fp::new(b);
            assert_eq!(
                [x + y, x - y, x * y, (x - y).times(12)].map(Fp::to_ark),
                [a + b, a - b, a * b, (a - b) * Fq::from(12)]
            );
        }
    }
}

/// The largest sums that the bounds allow.
fn bounds(random: &mut Xof) {
    let samples = samples(random);
    let repeated = |a: Fq, count: u32| (1..count).fold(Fp::new(a), |sum, _| sum + Fp::new(a));
    for &a in &samples {
        assert_eq!(repeated(a, 15).times(256).to_ark(), a * Fq::from(15 * 256));
        assert_eq!(repeated(a, 15).to_ark(), a * Fq::from(15));
        for &b in &samples {
            assert_eq!((repeated(a, 8) * repeated(b, 4)).to_ark(), a * b * Fq::from(32));
        }
    }
}

fn extension_fields(random: &mut Xof) {
    let samples = samples(random);
    let mut pick = || samples[usize::from(random.bytes::<1>()[0]) % samples.len()];
    for &same in &samples {
        let (a, b) = (Fq2::new(pick(), pick()), Fq2::new(same, pick()));
        let (x, y) = (Fp2::new(a), Fp2::new(b));
        assert_eq!([x * y, x.square(), x.inverse()].map(Fp2::to_ark), [a * b, a * a, a.inverse().unwrap_or_default()]);

        for (a, b) in [(fq12(&mut pick), fq12(&mut pick)), (fq12(|| same), fq12(|| same))] {
            let (x, y) = (Gt::from_affine(&a), Gt::from_affine(&b));
            let expected = [a * b, a * a, a.inverse().unwrap_or_default(), a.frobenius_map(1)];
            assert_eq!(affine(&[x.times(&y), x.square(), x.inverse(), x.frobenius()]), expected);
        }
    }
}

fn points(random: &mut Xof) {
    fn check<F: Coordinate>(random: &mut Xof) {
        let (a, b) = (curve_point::<F::Curve>(random), curve_point(random));
        let (p, zero) = (Point::<F>::from_affine(&a), Point::IDENTITY);
        for b in [b, a, -a] {
            let (q, sum) = (Point::from_affine(&b), (a + b).into_affine());
            let (mut mixed, mut doubled) = (p, p.plus(&q));
            mixed.add_entry(&point::Flat::new(&b));
            doubled.twice();
            assert_eq!(affine(&[p.plus(&q), mixed, doubled, zero.plus(&q)]), [sum, sum, (sum + sum).into_affine(), b]);
        }
    }
    check::<Fp>(random);
    check::<Fp2>(random);
}

fn multiples(random: &mut Xof) {
    fn check<G: Group<Affine: PartialEq>>(base: G::Affine, times: impl Fn(Fr) -> G::Affine, random: &mut Xof) {
        let z2 = Fr::from(MINUS_Z).square();
        // The last two edges make both halves of the split scalar as small, and as large, as they get.
        let offset = (Fr::from(2).pow([130]) - Fr::ONE) * (Fr::ONE + z2);
        let edges = [Fr::ZERO, Fr::ONE, -Fr::ONE, z2, -z2, z2 - Fr::ONE, -offset, -offset - Fr::from(2)];
        let (window, comb) = (Multiples::windows(&[G::from_affine(&base)]), Multiples::combs_of_affine(&[base]));
        for a in edges.into_iter().chain(*random.vector::<4>()) {
            let b = random.scalar();
            let (x, y) = (Scalar::new(a), Scalar::new(b));
            let terms: [&[_]; 3] = [&[(&window[0], &x)], &[(&comb[0], &x)], &[(&window[0], &x), (&comb[0], &y)]];
            assert!(affine(&terms.map(sum_of_multiples)) == [a, a, a + b].map(&times));
        }
    }
    let (p, q): (G1Affine, G2Affine) = (member(random), member(random));
    let g = Bls12_381::pairing(p, q).0;
    check::<G1>(p, |k| (p * k).into_affine(), random);
    check::<G2>(q, |k| (q * k).into_affine(), random);
    check::<Gt>(g, |k| g.pow(k.into_bigint()), random);
}

fn subgroups(random: &mut Xof) {
    /// A member, then outsiders: a random one, one with no part in the subgroup, and a member moved by that.
    fn candidates<C: SWCurveConfig<ScalarField = Fr>>(random: &mut Xof) -> [(Affine<C>, bool); 4] {
        let (inside, outside) = (member::<C>(random), curve_point::<C>(random));
        let torsion = ark_ec::scalar_mul::double_and_add_affine(&outside, Fr::MODULUS);
        [(inside, true), (outside, false), (torsion.into_affine(), false), ((torsion + inside).into_affine(), false)]
    }
    let order_three = G1Affine::new_unchecked(Fq::ZERO, Fq::from(2));
    let moved = (order_three + G1Projective::generator()).into_affine();
    for (point, expected) in candidates(random).into_iter().chain([(order_three, false), (moved, false)]) {
        assert_eq!(G1::is_in_group(&point), expected);
    }
    for (point, expected) in candidates(random) {
        assert_eq!(Lines::new(&point.into()).is_some(), expected);
        let p = G1::from_affine(&member(random));
        assert_eq!(pairing_product(&[p, p], &[], &[member(random).into(), point.into()]).is_some(), expected);
    }

    let any = Fq12::new(Fq6::new(fq2(random), fq2(random), fq2(random)), Fq6::ONE);
    let unitary = any.frobenius_map(6) / any;
    let cyclotomic = unitary.frobenius_map(2) * unitary;
    assert!(Gt::from_affine(&gt_generator()).is_in_group_vartime());
    for outside in [Fq12::ZERO, -Fq12::ONE, any, unitary, cyclotomic] {
        assert!(!Gt::from_affine(&outside).is_in_group_vartime());
    }
}

fn pairings(random: &mut Xof) {
    for count in 1..=5 {
        let mut left: Vec<G1Affine> = (0..count).map(|_| member(random)).collect();
        let right: Vec<G2Affine> = (0..count).map(|_| member(random)).collect();
        let mut ours: Vec<G1> = left.iter().map(G1::from_affine).collect();
        if count == 4 {
            (left[1], ours[1]) = (G1Affine::identity(), G1::IDENTITY);
        }
        let on_curve: Vec<OnCurve<G2Affine>> = right.iter().map(|&point| point.into()).collect();
        let (prepared, fresh) = on_curve.split_at(count / 2);
        let prepared: Vec<Lines> = prepared.iter().map(|point| Lines::new(point).unwrap()).collect();
        let expected = Bls12_381::multi_pairing(left, right);
        assert!(!expected.is_zero());
        assert_eq!(*pairing_product(&ours, &prepared, fresh).unwrap(), expected.0);
    }
}

fn hashing(random: &mut Xof) {
    type Hasher = MapToCurveBasedHasher<G1Projective, DefaultFieldHasher<sha2::Sha256>, WBMap<g1::Config>>;
    for input in samples(random) {
        assert_eq!(affine(&[hash::map_to_curve(input)]), [WBMap::map_to_curve(input).unwrap()]);
    }
    for length in [0, 1, 64, 200] {
        let message = &random.bytes::<200>()[..length];
        assert_eq!(
            affine(&[hash_to_g1_vartime(message, b"tag")]),
            [Hasher::new(b"tag").unwrap().hash(message).unwrap()]
        );
    }
}
