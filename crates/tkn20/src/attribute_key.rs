//! The key that a holder of attributes gets, and decryption.

use std::sync::OnceLock;

use ark_ff::{AdditiveGroup, Field};
use zeroize::Zeroizing;

use crate::ciphertext::{self, Ciphertext, Header, id_scalar};
use crate::curve::{
    Fq12, Fr, G1, G1Affine, G2Affine, Group, Lines, Multiples, NOT_IN_GROUP, OnCurve, Scalar, in_group,
    pairing_product, sum_of_multiples, times,
};
use crate::formula::Input;
use crate::wire::{Element, MAX_FIELD_BYTES, Reader, Writer, matrix_bytes};
use crate::{Attributes, Error, MAX_ATTRIBUTES, WILDCARD_LABEL};

/// Opens the ciphertexts whose policies its attributes satisfy. The attributes are not secret; the points are.
pub struct AttributeKey {
    k1: Box<Zeroizing<[OnCurve<G2Affine>; 3]>>,
    k1_lines: OnceLock<Option<Lines>>,
    k2: Part,
    /// Sorted by label. The wildcard label is here too, with zero and `K0`.
    attributes: Vec<Attribute>,
    /// The wildcard's `K1`.
    wildcard: Part,
}

struct Attribute {
    label: String,
    y: Fr,
    k3: Part,
}

/// Four secret points. A policy uses few of a key's labels, so each part has its subgroup checked on first use.
struct Part {
    points: Box<Zeroizing<[OnCurve<G1Affine>; 4]>>,
    checked: OnceLock<Option<Box<Zeroizing<G1>>>>,
    table: OnceLock<Multiples<G1>>,
}

const WHAT: &str = "attribute key";
const OUTSIDE_GROUP: Error = Error::Malformed { what: WHAT, why: NOT_IN_GROUP };
const CIPHERTEXT_OUTSIDE_GROUP: Error = Error::Malformed { what: ciphertext::WHAT, why: NOT_IN_GROUP };

impl AttributeKey {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        const MISMATCH: &str = "its points do not match its attributes";
        Reader::parse(WHAT, bytes, |reader| {
            let values = reader.nested(read_values)?;
            let k1 = Box::new(Zeroizing::new(reader.vector()?));
            let k2 = Part::new(reader.vector()?);
            let read_part = |reader: &mut Reader, label: &str| {
                let found = reader.text()?;
                reader.require(found == label, MISMATCH)?;
                reader.vector().map(Part::new)
            };
            reader.expect_count(values.len(), MISMATCH)?;
            let mut attributes = Vec::new();
            for (label, y) in values {
                attributes.push(Attribute { label: label.to_owned(), y, k3: read_part(reader, label)? });
            }
            reader.expect_count(1, MISMATCH)?;
            let wildcard = read_part(reader, WILDCARD_LABEL)?;
            Ok(Self { k1, k1_lines: OnceLock::new(), k2, attributes, wildcard })
        })
    }

    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        // Sized so that it never moves, which would leave a copy behind.
        let labels = values_len(self.attributes.iter().map(|attribute| attribute.label.as_str()));
        let points =
            matrix_bytes::<OnCurve<G2Affine>>(3) + (self.attributes.len() + 2) * matrix_bytes::<OnCurve<G1Affine>>(4);
        let mut out = Zeroizing::new(Vec::with_capacity(2 * labels + points + 64));
        out.nested(|out| {
            out.count(self.attributes.len());
            for Attribute { label, y, .. } in &self.attributes {
                out.field(label.as_bytes());
                out.push((label == WILDCARD_LABEL).into());
                y.encode(out);
            }
        });
        out.vector(&**self.k1);
        out.vector(&**self.k2.points);
        out.count(self.attributes.len());
        for Attribute { label, k3, .. } in &self.attributes {
            out.field(label.as_bytes());
            out.vector(&**k3.points);
        }
        out.count(1);
        out.field(WILDCARD_LABEL.as_bytes());
        out.vector(&**self.wildcard.points);
        out
    }

    pub fn decrypt(&self, ciphertext: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        let ciphertext = Ciphertext::parse(ciphertext)?;
        let formula = &ciphertext.header.formula;
        let mut leaves = formula.cheapest_leaves(|input| self.cost(input)).ok_or(Error::NotSatisfied)?;
        leaves.push(formula.inputs.len());
        ciphertext.open(&*self.decapsulate(&ciphertext.header, id_scalar(&ciphertext.id), &leaves)?)
    }

    pub(crate) fn new<'a>(
        k1: [G2Affine; 3],
        k2: &[G1Affine; 4],
        [k0, wildcard]: [&'a [G1Affine; 4]; 2],
        attributes: impl Iterator<Item = ((&'a str, Fr), &'a [G1Affine; 4])>,
    ) -> Self {
        let part = |points: &[G1Affine; 4]| Part::new(points.map(OnCurve::from));
        let mut key = Self {
            k1: Box::new(Zeroizing::new(k1.map(OnCurve::from))),
            k1_lines: OnceLock::new(),
            k2: part(k2),
            attributes: Vec::new(),
            wildcard: part(wildcard),
        };
        for ((label, y), k3) in attributes.chain([((WILDCARD_LABEL, Fr::ZERO), k0)]) {
            let place = key.attributes.partition_point(|earlier| *earlier.label < *label);
            key.attributes.insert(place, Attribute { label: label.to_owned(), y, k3: part(k3) });
        }
        key
    }

    fn attribute(&self, label: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.label == label)
    }

    /// The rough work of using a leaf, in subgroup checks, or `None` if it does not hold. Slot 0 is always in use.
    fn cost(&self, Input { leaf, x, slot }: &Input) -> Option<usize> {
        let Attribute { y, .. } = self.attribute(&leaf.label)?;
        ((x == y) == leaf.positive).then_some(if leaf.positive { 3 } else { 14 } + if *slot == 0 { 0 } else { 16 })
    }

    /// `Z = <k2, c1> * product over slots j of <sum of Q in slot j, c2[j]> / <sum of all P, k1>`, over `leaves`.
    /// That is the header's secret only if they satisfy its formula and include the wildcard leaf, which is last.
    pub(crate) fn decapsulate(&self, header: &Header, id: Fr, leaves: &[usize]) -> Result<Zeroizing<Fq12>, Error> {
        let mut encoded = Vec::new();
        for &index in leaves {
            for vector in [&header.c3[index]].into_iter().chain(&header.c3neg[index]) {
                encoded.extend(vector.decode()?);
            }
        }
        let points = in_group(&encoded).ok_or(CIPHERTEXT_OUTSIDE_GROUP)?;
        let mut vectors = points.chunks(3).map(G1::from_affine);
        let mut next = || vectors.next().expect("one for each leaf, and two for a negative one");

        let (mut negative, mut factors) = (Vec::new(), Vec::new());
        let mut p = Sum::new();
        let mut q: Vec<Option<Sum>> = header.c2.iter().map(|_| None).collect();
        for &index in leaves {
            let input = header.formula.inputs.get(index);
            let label = input.map_or(WILDCARD_LABEL, |input| &input.leaf.label);
            let Attribute { y, k3, .. } = self.attribute(label).ok_or(Error::NotSatisfied)?;
            let q = q[input.map_or(0, |input| input.slot)].get_or_insert_with(Sum::new);
            match input {
                None => {
                    p.add(&next());
                    q.add_multiple(k3.table()?, id);
                    q.add(self.wildcard.checked()?);
                }
                Some(input) if input.leaf.positive => {
                    p.add(&next());
                    q.add(k3.checked()?);
                }
                Some(input) => {
                    let scale = (input.x - y).inverse().ok_or(Error::NotSatisfied)?;
                    negative.extend([next(), next()]);
                    factors.extend([times(scale, *y), scale]);
                    q.add_multiple(k3.table()?, scale);
                }
            }
        }
        let tables = Multiples::windows(&negative);
        tables.iter().zip(factors).for_each(|(table, factor)| p.add_multiple(table, factor));

        let mut sums = Zeroizing::new(Vec::with_capacity(2 + q.len()));
        sums.extend([p.total().negated(), *self.k2.checked()?]);
        let mut c = vec![header.c1.decode()?];
        for (q, c2) in q.iter().zip(&header.c2) {
            let Some(q) = q else { continue };
            sums.push(q.total());
            c.push(c2.decode()?);
        }
        let k1 = self.k1_lines.get_or_init(|| Lines::new(&**self.k1));
        pairing_product(&sums, k1.as_ref().ok_or(OUTSIDE_GROUP)?, &c).ok_or(CIPHERTEXT_OUTSIDE_GROUP)
    }
}

/// Refuses attributes that a key cannot hold.
pub fn check_attributes(attributes: &Attributes) -> Result<(), Error> {
    Error::check_limit(attributes.len(), MAX_ATTRIBUTES, "labels in a key")?;
    if attributes.contains_key(WILDCARD_LABEL) {
        return Err(Error::Malformed { what: "attributes", why: "they name the scheme's reserved label" });
    }
    let length = values_len(attributes.keys().map(String::as_str).chain([WILDCARD_LABEL]));
    Error::check_limit(length, MAX_FIELD_BYTES, "bytes in a key's encoded attributes")
}

fn values_len<'a>(labels: impl Iterator<Item = &'a str>) -> usize {
    2 + labels.map(|label| 3 + label.len() + Fr::BYTES).sum::<usize>()
}

fn read_values<'a>(reader: &mut Reader<'a>) -> Result<Vec<(&'a str, Fr)>, Error> {
    let mut values: Vec<(&str, Fr)> = Vec::new();
    for _ in 0..reader.count()? {
        Error::check_limit(values.len(), MAX_ATTRIBUTES, "labels in a key")?;
        let (label, is_wildcard, y) = (reader.text()?, reader.flag()?, reader.element()?);
        reader.require(values.last().is_none_or(|(last, _)| *last < label), "its labels are out of order")?;
        let is_sound = is_wildcard == (label == WILDCARD_LABEL) && (!is_wildcard || y == Fr::ZERO);
        reader.require(is_sound, "its wildcard attribute is wrong")?;
        values.push((label, y));
    }
    reader.require(values.iter().any(|(label, _)| *label == WILDCARD_LABEL), "it has no wildcard attribute")?;
    Ok(values)
}

impl Part {
    #[inline(never)]
    fn new(points: [OnCurve<G1Affine>; 4]) -> Self {
        Self { points: Box::new(Zeroizing::new(points)), checked: OnceLock::new(), table: OnceLock::new() }
    }

    fn checked(&self) -> Result<&G1, Error> {
        let check = || in_group(&**self.points).map(|points| Box::new(G1::from_affine(&points).into()));
        self.checked.get_or_init(check).as_deref().map(|points| &**points).ok_or(OUTSIDE_GROUP)
    }

    fn table(&self) -> Result<&Multiples<G1>, Error> {
        let points = self.checked()?;
        Ok(self.table.get_or_init(|| Multiples::comb(points)))
    }
}

/// A sum of vectors of points. Its multiples are gathered first, so that they share their doublings.
struct Sum<'a> {
    plain: Box<Zeroizing<G1>>,
    multiples: Vec<(&'a Multiples<G1>, [Scalar; 1])>,
}

impl<'a> Sum<'a> {
    fn new() -> Self {
        Self { plain: Box::new(G1::IDENTITY.into()), multiples: Vec::new() }
    }

    fn add(&mut self, points: &G1) {
        **self.plain = self.plain.plus(points);
    }

    fn add_multiple(&mut self, points: &'a Multiples<G1>, factor: Fr) {
        self.multiples.push((points, [Scalar::new(factor)]));
    }

    fn total(&self) -> G1 {
        let terms: Vec<_> = self.multiples.iter().map(|(points, factor)| (*points, &factor[..])).collect();
        sum_of_multiples(&terms).plus(&self.plain)
    }
}
