//! The ciphertext format, and the Boneh-Katz envelope around the message.

use std::borrow::Cow;
use std::marker::PhantomData;

use ark_ff::PrimeField;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::curve::{Fq12, Fr, G1Affine, G2Affine, OnCurve};
use crate::formula::Formula;
use crate::hashes::{Xof, digest};
use crate::wire::{Element, Reader, Writer, matrix_bytes, message_buffer};
use crate::{Attributes, Error, MAX_MESSAGE_BYTES, Policy};

/// The policy that a ciphertext enforces. Only decryption shows that the ciphertext is intact.
pub fn policy_of(ciphertext: &[u8]) -> Result<Policy, Error> {
    Ok(Ciphertext::parse(ciphertext)?.header.formula.to_policy())
}

/// Whether a key issued for `attributes` would satisfy the ciphertext's policy.
pub fn could_decrypt(attributes: &Attributes, ciphertext: &[u8]) -> Result<bool, Error> {
    Ok(policy_of(ciphertext)?.is_satisfied_by(attributes))
}

pub const WHAT: &str = "ciphertext";
/// Ciphertexts without this prefix were made by a CIRCL whose AND gates let any key in.
const VERSION: &[u8] = b"v1.3.8";
const SEED_BYTES: usize = 72;

pub struct Ciphertext<'a> {
    pub id: [u8; 32],
    pub header: Header<'a>,
    body: &'a [u8],
    envelope: &'a [u8],
    tag: [u8; 32],
}

/// What carries the secret `Z` to the keys that satisfy the policy.
pub struct Header<'a> {
    pub formula: Formula,
    pub c1: Encoded<'a, G2Affine, 4>,
    /// One for each slot.
    pub c2: Vec<Encoded<'a, G2Affine, 4>>,
    /// One for each leaf, then the wildcard leaf's.
    pub c3: Vec<Encoded<'a, G1Affine, 3>>,
    /// Likewise, but only a negative leaf has one.
    pub c3neg: Vec<Option<Encoded<'a, G1Affine, 3>>>,
}

/// A vector of points, decoded only if decryption uses it. The tag covers the others.
pub struct Encoded<'a, P, const N: usize>(Cow<'a, [u8]>, PhantomData<P>);

impl<'a, P: Copy, const N: usize> Encoded<'a, P, N>
where
    OnCurve<P>: Element,
{
    pub fn new(points: &[P; N]) -> Self {
        let mut bytes = Vec::with_capacity(matrix_bytes::<OnCurve<P>>(N));
        bytes.vector(&points.map(OnCurve::from));
        Self(bytes.into(), PhantomData)
    }

    pub fn decode(&self) -> Result<[OnCurve<P>; N], Error> {
        Reader::parse(WHAT, &self.0, Reader::vector)
    }

    fn read(reader: &mut Reader<'a>) -> Result<Self, Error> {
        let mut start = *reader;
        reader.nested(|vector| vector.shape(N, 1).and_then(|()| vector.take(N * OnCurve::<P>::BYTES)))?;
        Ok(Self(start.take(matrix_bytes::<OnCurve<P>>(N))?.into(), PhantomData))
    }
}

/// The random value from which a ciphertext's id and tag key derive. It travels inside the envelope.
pub struct Seed(Zeroizing<[u8; SEED_BYTES]>);

impl Seed {
    pub fn draw(random: &mut Xof) -> Self {
        Self(random.bytes())
    }

    pub fn id(&self) -> [u8; 32] {
        *digest(b"", &[b"id computation hash", &*self.0])
    }

    fn tag(&self, body: &[u8]) -> [u8; 32] {
        *digest(&*digest(b"", &[b"key computation hash", &*self.0]), &[body])
    }

    /// Builds the ciphertext. `header` must carry `z` under this seed's id.
    pub fn seal(self, header: &Header, z: &Fq12, message: &[u8]) -> Result<Vec<u8>, Error> {
        let header = header.to_bytes();
        // The message is masked in place, and the buffer never moves, so no copy of it is left behind.
        let mut out = message_buffer(header.len() + message.len() + 256)?;
        out.extend_from_slice(VERSION);
        out.field(&self.id());
        let body_start = out.len() + 4;
        out.long_nested(|out| {
            out.long_nested(|out| out.extend_from_slice(&header));
            out.long_nested(|out| {
                let start = out.len();
                out.extend_from_slice(&*self.0);
                out.extend_from_slice(message);
                keystream(z).mask(&mut out[start..]);
            });
        });
        let tag = self.tag(&out[body_start..]);
        out.field(&tag);
        Ok(out)
    }
}

/// The value of the wildcard leaf.
pub fn id_scalar(id: &[u8; 32]) -> Fr {
    Fr::from_be_bytes_mod_order(id)
}

pub fn check_message_length(length: usize) -> Result<(), Error> {
    Error::check_limit(length, MAX_MESSAGE_BYTES, "bytes in a message")
}

impl<'a> Ciphertext<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        Reader::parse(WHAT, bytes, |reader| {
            let version = reader.take(VERSION.len())?;
            reader.require(version == VERSION, "it does not start with \"v1.3.8\"")?;
            let id = reader.nested(Reader::array)?;
            let body = reader.long_field()?;
            let tag = reader.nested(Reader::array)?;
            let (header, envelope) = Reader::parse(WHAT, body, |body| Ok((body.long_field()?, body.long_field()?)))?;
            reader.require(envelope.len() >= SEED_BYTES, "its envelope is cut short")?;
            check_message_length(envelope.len() - SEED_BYTES)?;
            Ok(Self { id, header: Reader::parse(WHAT, header, Header::read)?, body, envelope, tag })
        })
    }

    /// Unmasks the message only once the id and the tag are known to be right.
    pub fn open(&self, z: &Fq12) -> Result<Zeroizing<Vec<u8>>, Error> {
        let (masked_seed, masked_message) = self.envelope.split_at(SEED_BYTES);
        let mut stream = keystream(z);
        let mut seed = Seed(Zeroizing::new(std::array::from_fn(|i| masked_seed[i])));
        stream.mask(&mut *seed.0);
        if !bool::from(seed.id().ct_eq(&self.id) & seed.tag(self.body).ct_eq(&self.tag)) {
            return Err(Error::Malformed { what: WHAT, why: "it was altered, or the key is from another master key" });
        }
        let mut message = Zeroizing::new(message_buffer(masked_message.len())?);
        message.extend_from_slice(masked_message);
        stream.mask(&mut message);
        Ok(message)
    }
}

impl<'a> Header<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Error> {
        const MISMATCH: &str = "its points do not match its policy";
        let formula = reader.nested(Formula::read)?;
        let c1 = Encoded::read(reader)?;
        reader.expect_count(formula.slots(), MISMATCH)?;
        let c2 = (0..formula.slots()).map(|_| Encoded::read(reader)).collect::<Result<_, _>>()?;
        reader.expect_count(formula.inputs.len() + 1, MISMATCH)?;
        let c3 = (0..=formula.inputs.len()).map(|_| Encoded::read(reader)).collect::<Result<_, _>>()?;
        let signs = formula.inputs.iter().map(|input| input.leaf.positive).chain([true]);
        let c3neg = signs
            .map(|positive| match positive {
                true => reader.expect_count(0, MISMATCH).map(|()| None),
                false => Encoded::read(reader).map(Some),
            })
            .collect::<Result<_, _>>()?;
        Ok(Self { formula, c1, c2, c3, c3neg })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        out.nested(|out| self.formula.write(out));
        out.extend_from_slice(&self.c1.0);
        out.count(self.c2.len());
        self.c2.iter().for_each(|c2| out.extend_from_slice(&c2.0));
        out.count(self.c3.len());
        self.c3.iter().for_each(|c3| out.extend_from_slice(&c3.0));
        for c3neg in &self.c3neg {
            match c3neg {
                Some(c3neg) => out.extend_from_slice(&c3neg.0),
                None => out.count(0),
            }
        }
        out
    }
}

fn keystream(z: &Fq12) -> Xof {
    let mut bytes = Zeroizing::new(Vec::with_capacity(Fq12::BYTES));
    z.encode(&mut bytes);
    Xof::new(&*digest(b"", &[&bytes]), b"")
}
