//! Sums of scalar multiples, with the same steps and the same memory accesses for every scalar.
//!
//! A scalar is split as `low + high z^2` (GLV), and each half is written as 130 digits that are all +1 or -1 (Hamburg,
//! "Fast and compact elliptic-curve cryptography", 2012). Five digits at a time pick from a table, which is read whole.

use std::array::from_fn;
use std::hint::black_box;

use ark_ff::{AdditiveGroup, MontFp, PrimeField};
use zeroize::{ZeroizeOnDrop, Zeroizing};

use super::group::{Group, MINUS_Z};
use super::lanes::{Lanes, Mask, padded};
use super::simd::LANES;
use super::{Fr, times};

const TEETH: usize = 5;
const STEPS: usize = 26;
/// The top digit's sign is applied after the look-up, which halves the table.
const ENTRIES: usize = 1 << (TEETH - 1);
const Z_SQUARED: u128 = (MINUS_Z as u128).pow(2);

/// The signed sums of five multiples of the element in each lane, each `2^spacing` times the last.
pub struct Multiples<G: Group> {
    entries: Zeroizing<Vec<G::Entry>>,
    spacing: usize,
}

/// A scalar's two halves. A set bit is the digit +1, and a clear one -1.
#[derive(Clone, ZeroizeOnDrop)]
pub struct Scalar([u128; 2]);

/// A table, and which of its lanes is meant.
pub type Base<'a, G> = (&'a Multiples<G>, usize);

impl Scalar {
    #[inline(never)]
    pub fn new(scalar: Fr) -> Self {
        // Bits `b`, read as signed digits, are worth `2b - (2^130 - 1)`. So split `(scalar + OFFSET) / 2`,
        // where OFFSET is `(2^130 - 1)(1 + z^2)`.
        const OFFSET: Fr = MontFp!("49504041392981137863151595151240045911811238333022231275710178952501637677050");
        const HALF: Fr = MontFp!("26217937587563095239723870254092982918845276250263818911301829349969290592257");
        let words = Zeroizing::new(times(scalar + OFFSET, HALF).into_bigint().0);
        let [low, high] = from_fn(|i| u128::from(words[2 * i]) | u128::from(words[2 * i + 1]) << 64);

        // Long division by z^2, which exceeds `high`.
        let (mut remainder, mut quotient) = (high, 0);
        for bit in (0..128).rev() {
            let overflow = remainder >> 127;
            remainder = remainder << 1 | (low >> bit & 1);
            // The top bit of `z^2` is set. Comparing with it would compile to a choice, which may become a branch.
            let fits = black_box(overflow | (remainder & !remainder.wrapping_sub(Z_SQUARED)) >> 127);
            remainder = remainder.wrapping_sub(Z_SQUARED & fits.wrapping_neg());
            quotient = quotient << 1 | fits;
        }
        Self([remainder, quotient])
    }
}

impl<G: Group> Multiples<G> {
    /// Cheap to build. For elements that are used once, or among many others that share the 130 doublings.
    pub fn windows(elements: &[G]) -> Vec<Self> {
        Self::build(elements, 1)
    }

    /// Pays for 104 of the doublings in advance. For elements that are used again.
    pub fn combs(elements: &[G]) -> Vec<Self> {
        Self::build(elements, STEPS)
    }

    pub fn comb(element: &G) -> Self {
        Self::combs(std::slice::from_ref(element)).remove(0)
    }

    /// One table from one to four bases, whose tables are of one kind. The last fills the spare lanes.
    pub fn gathered(bases: &[Base<G>]) -> Self {
        let bases = padded(bases);
        let order = bases.map(|(_, lane)| lane);
        let mut entries = Zeroizing::new(bases[0].0.entries.to_vec());
        for (place, (table, _)) in bases.into_iter().enumerate() {
            let mask = Mask::lane(place);
            entries
                .iter_mut()
                .zip(&*table.entries)
                .for_each(|(ours, theirs)| ours.assign_if(mask, &theirs.rearranged(order)));
        }
        Self { entries, spacing: bases[0].0.spacing }
    }

    fn build(elements: &[G], spacing: usize) -> Vec<Self> {
        let mut sums = Zeroizing::new(Vec::with_capacity(ENTRIES * elements.len()));
        for element in elements {
            let (mut tooth, mut lower_teeth) = (*element, G::IDENTITY);
            let doubled: Zeroizing<[G; TEETH - 1]> = Zeroizing::new(from_fn(|_| {
                lower_teeth = lower_teeth.plus(&tooth);
                tooth.twice();
                let doubled = tooth;
                (1..spacing).for_each(|_| tooth.twice());
                doubled
            }));
            let start = sums.len();
            sums.push(tooth.plus(&lower_teeth.negated()));
            for index in 1..ENTRIES {
                let sum = sums[start + (index & (index - 1))].plus(&doubled[index.trailing_zeros() as usize]);
                sums.push(sum);
            }
        }
        let entries = G::to_entries(&sums);
        entries.chunks(ENTRIES).map(|entries| Self { entries: Zeroizing::new(entries.to_vec()), spacing }).collect()
    }

    /// Whether a group of digits starts at this bit.
    fn starts_at(&self, bit: usize) -> bool {
        if self.spacing == 1 { bit.is_multiple_of(TEETH) } else { bit < STEPS }
    }

    fn look_up(&self, halves: [u128; LANES], bit: usize) -> G::Entry {
        let digit = |half: u128, tooth: usize| half.unbounded_shr((bit + tooth * self.spacing) as u32) as usize & 1;
        let digits = halves.map(|half| (0..TEETH).fold(0, |digits, tooth| digits | digit(half, tooth) << tooth));
        let flips = black_box(digits.map(|digits| (digits / ENTRIES).wrapping_sub(1)));
        let indices: [usize; LANES] = from_fn(|lane| (digits[lane] ^ flips[lane]) % ENTRIES);
        let mut found = self.entries[0];
        for (index, entry) in self.entries.iter().enumerate().skip(1) {
            found.assign_if(Mask::new(|lane| indices[lane] == index), entry);
        }
        let negated = G::negate_entry(&found);
        found.assign_if(Mask::new(|lane| flips[lane] != 0), &negated);
        found
    }
}

/// Each term has a scalar for each lane, or fewer: the last fills the spare lanes.
#[inline(never)]
pub fn sum_of_multiples<G: Group>(terms: &[(&Multiples<G>, &[Scalar])]) -> G {
    let mut sum = G::IDENTITY;
    let bits = (0..TEETH * STEPS).rev().skip_while(|&bit| !terms.iter().any(|(table, _)| table.starts_at(bit)));
    for bit in bits {
        sum.twice();
        for (table, scalars) in terms.iter().filter(|(table, _)| table.starts_at(bit)) {
            let halves = |half: usize| from_fn(|lane| scalars[lane.min(scalars.len() - 1)].0[half]);
            sum.add_entry(&table.look_up(halves(0), bit));
            sum.add_entry(&G::times_z_squared(&table.look_up(halves(1), bit)));
        }
    }
    sum
}

/// One to four unrelated sums, each in a lane. Terms that have the same place must have the same kind of table.
pub fn separate_sums<G: Group>(sums: &[Vec<(Base<G>, Scalar)>]) -> G {
    let longest = sums.iter().max_by_key(|terms| terms.len()).into_iter().flatten();
    let terms = longest.enumerate().map(|(place, (base, _))| {
        let term = |i: usize| sums[i].get(place).cloned().unwrap_or_else(|| (*base, Scalar::new(Fr::ZERO)));
        let (bases, scalars): (Vec<_>, Vec<_>) = (0..sums.len()).map(term).unzip();
        (Multiples::gathered(&bases), scalars)
    });
    let terms: Vec<_> = terms.collect();
    sum_of_multiples(&terms.iter().map(|(table, scalars)| (table, &scalars[..])).collect::<Vec<_>>())
}

/// A matrix, given by its two columns, times a vector.
#[inline(never)]
pub fn matrix_product<G: Group>(columns: &[Multiples<G>], vector: &[Fr; 2]) -> G {
    sum_of_multiples(&[(&columns[0], &[Scalar::new(vector[0])]), (&columns[1], &[Scalar::new(vector[1])])])
}
