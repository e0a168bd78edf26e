//! Every hash that the scheme uses.

use std::array::from_fn;
use std::sync::Arc;

use ark_ff::{BigInteger256, PrimeField};
use blake2b_simd::Params;
use zeroize::{ZeroizeOnDrop, Zeroizing};

use crate::Error;
use crate::cache::Cache;
use crate::curve::{Fr, G1, Multiples, hash_to_g1_vartime, integer_from_be_bytes};

/// The matrices `U0` and `U1` of a label, 3x2 over G1, side by side: a table for each row, and a lane for each column.
type LabelPoints = Vec<Multiples<G1>>;

/// V8 switches to optimised code only between calls, so a long message goes through in pieces.
const PIECE_BYTES: usize = 1 << 16;

/// An entry takes 22 kB.
static LABEL_POINTS: Cache<String, LabelPoints, 256> = Cache::new();

pub fn label_points(label: &str) -> Arc<LabelPoints> {
    LABEL_POINTS.get_or_insert_with(label.to_owned(), || {
        let tags =
            [0, 1, 2].map(|i| from_fn(|lane| format!("{} matrix entry [{i}, {}]", ["a", "b"][lane / 2], lane % 2)));
        Multiples::windows(&hash_to_g1_vartime(label.as_bytes(), &tags))
    })
}

/// The secret matrices `V0` and `V1` of a label, 3x2 scalars.
pub fn label_scalars(prf_key: &[u8; 16], label: &str) -> Zeroizing<[[[Fr; 2]; 3]; 2]> {
    let entry = |name, i, j| Xof::new(prf_key, format!("{label}{name} matrix entry ({i}, {j})").as_bytes()).scalar();
    Zeroizing::new(["m1", "m2"].map(|name| from_fn(|i| from_fn(|j| entry(name, i, j)))))
}

/// The scalar that stands for an attribute's value.
pub fn value(text: &str) -> Fr {
    Xof::new(b"attribute value hashing", text.as_bytes()).scalar()
}

/// BLAKE2b-256 of the joined `parts`, keyed unless `key` is empty.
#[inline(never)]
pub fn digest(key: &[u8], parts: &[&[u8]]) -> Zeroizing<[u8; 32]> {
    let mut state = Params::new().hash_length(32).key(key).to_state();
    for piece in parts.iter().flat_map(|part| part.chunks(PIECE_BYTES)) {
        state.update(piece);
    }
    let hash = state.finalize();
    Zeroizing::new(from_fn(|i| hash.as_bytes()[i]))
}

/// Keyed BLAKE2Xb of unknown output length.
#[derive(ZeroizeOnDrop)]
pub struct Xof {
    root: [u8; 64],
    block: [u8; 64],
    position: u64,
}

impl Xof {
    const UNKNOWN_LENGTH: u64 = 0xFFFF_FFFF << 32;

    pub fn new(key: &[u8], input: &[u8]) -> Self {
        let root = Params::new().key(key).node_offset(Self::UNKNOWN_LENGTH).hash(input);
        Self { root: *root.as_array(), block: [0; 64], position: 0 }
    }

    /// The randomness of one operation, from a fresh seed.
    pub fn random() -> Result<Self, Error> {
        let mut seed = Zeroizing::new([0; 64]);
        getrandom::fill(&mut *seed).map_err(|_| Error::NoRandomness)?;
        Ok(Self::new(&*seed, b""))
    }

    /// XORs the next bytes of the stream into `data`.
    pub fn mask(&mut self, data: &mut [u8]) {
        data.chunks_mut(PIECE_BYTES).for_each(|piece| self.mask_piece(piece));
    }

    #[inline(never)]
    fn mask_piece(&mut self, mut data: &mut [u8]) {
        while !data.is_empty() {
            let offset = (self.position % 64) as usize;
            if offset == 0 {
                let mut node = Params::new();
                node.fanout(0).max_depth(0).max_leaf_length(64).inner_hash_length(64);
                self.block = *node.node_offset(Self::UNKNOWN_LENGTH | (self.position / 64)).hash(&self.root).as_array();
            }
            let (head, rest) = data.split_at_mut(data.len().min(64 - offset));
            head.iter_mut().zip(&self.block[offset..]).for_each(|(byte, mask)| *byte ^= mask);
            self.position += head.len() as u64;
            data = rest;
        }
    }

    pub fn bytes<const N: usize>(&mut self) -> Zeroizing<[u8; N]> {
        let mut bytes = Zeroizing::new([0; N]);
        self.mask(&mut *bytes);
        bytes
    }

    /// Rejection sampling: the loop tells only of draws that are thrown away.
    #[inline(never)]
    pub fn scalar(&mut self) -> Fr {
        loop {
            let mut bytes = self.bytes::<32>();
            bytes[0] &= 0x7f;
            let number: BigInteger256 = integer_from_be_bytes(&*bytes);
            if number < Fr::MODULUS {
                // The format takes the number as the scalar's Montgomery form.
                return Fr::new_unchecked(number);
            }
        }
    }

    #[inline(never)]
    pub fn vector<const N: usize>(&mut self) -> Zeroizing<[Fr; N]> {
        Zeroizing::new(from_fn(|_| self.scalar()))
    }
}
