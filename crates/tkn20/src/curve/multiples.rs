//! Sums of scalar multiples, with the same steps and the same memory accesses for every scalar.
//!
//! A scalar is split as `low + high z^2` (GLV), and each half is written as 130 digits that are all +1 or -1 (Hamburg,
//! "Fast and compact elliptic-curve cryptography", 2012). Five digits at a time pick from a table, which is read whole.

use std::array::from_fn;
use std::hint::black_box;

use ark_ff::{MontFp, PrimeField};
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

/// The two halves of a scalar for each lane. A set bit is the digit +1, and a clear one -1.
#[derive(ZeroizeOnDrop)]
pub struct Scalars([[u128; 2]; LANES]);

impl Scalars {
    /// One to four scalars. The last fills the spare lanes.
    #[inline(never)]
    pub fn new(scalars: &[Fr]) -> Self {
        let halves: Zeroizing<Vec<_>> = Zeroizing::new(scalars.iter().copied().map(Self::split).collect());
        Self(padded(&halves))
    }

    #[inline(never)]
    fn split(scalar: Fr) -> [u128; 2] {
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
            let fits = black_box(overflow | u128::from(!remainder.overflowing_sub(Z_SQUARED).1));
            remainder = remainder.wrapping_sub(Z_SQUARED & fits.wrapping_neg());
            quotient = quotient << 1 | fits;
        }
        [remainder, quotient]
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

    /// Takes the same lane from one to four tables of one kind. The first fills the spare lanes.
    pub fn gathered(tables: &[&Self], lane: usize) -> Self {
        let gather = |index: usize| {
            let mut entry = tables[0].entries[index].rearranged([lane; LANES]);
            for (place, table) in tables.iter().enumerate().skip(1) {
                entry.assign_if(Mask::lane(place), &table.entries[index].rearranged([lane; LANES]));
            }
            entry
        };
        Self { entries: Zeroizing::new((0..ENTRIES).map(gather).collect()), spacing: tables[0].spacing }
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

#[inline(never)]
pub fn sum_of_multiples<G: Group>(terms: &[(&Multiples<G>, &Scalars)]) -> G {
    let mut sum = G::IDENTITY;
    let bits = (0..TEETH * STEPS).rev().skip_while(|&bit| !terms.iter().any(|(table, _)| table.starts_at(bit)));
    for bit in bits {
        sum.twice();
        for (table, Scalars(lanes)) in terms.iter().filter(|(table, _)| table.starts_at(bit)) {
            sum.add_entry(&table.look_up(lanes.map(|[low, _]| low), bit));
            sum.add_entry(&G::times_z_squared(&table.look_up(lanes.map(|[_, high]| high), bit)));
        }
    }
    sum
}

/// Adds up products of a matrix, given by its two columns, and a 2-vector.
#[inline(never)]
pub fn matrix_product<G: Group>(products: &[(&[Multiples<G>], &[Scalars; 2])]) -> G {
    sum_of_multiples(&products.iter().flat_map(|(columns, vector)| columns.iter().zip(*vector)).collect::<Vec<_>>())
}
