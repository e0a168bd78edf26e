//! A test for each fault that another implementation of this scheme has had, and for forged points.
//! The policy parser's is in tests/abe/library.test.ts.

use std::sync::LazyLock;

use ark_ec::CurveGroup;

use crate::ciphertext::{Ciphertext, Encoded, Header, Seed, id_scalar};
use crate::curve::agreement::curve_point;
use crate::curve::{Fq12, G1Affine, G2Affine, NOT_IN_GROUP, OnCurve};
use crate::formula::Formula;
use crate::hashes::Xof;
use crate::wire::{Element, Reader, Writer};
use crate::*;

static SYSTEM: LazyLock<(PublicKey, MasterKey)> = LazyLock::new(|| setup::setup_with(&mut random("setup")));

fn random(seed: &str) -> Xof {
    Xof::new(b"", seed.as_bytes())
}

fn leaf(label: &str, value: &str, positive: bool) -> Policy {
    Policy::Leaf(Leaf { label: label.into(), value: value.into(), positive })
}

fn yes(label: &str) -> Policy {
    leaf(label, "yes", true)
}

fn and(left: Policy, right: Policy) -> Policy {
    Policy::And(Box::new(left), Box::new(right))
}

fn or(left: Policy, right: Policy) -> Policy {
    Policy::Or(Box::new(left), Box::new(right))
}

fn key(pairs: &[(&str, &str)]) -> AttributeKey {
    let attributes = pairs.iter().map(|&(label, value)| (label.into(), value.into())).collect();
    SYSTEM.1.keygen_with(&attributes, &mut random(&format!("{pairs:?}"))).unwrap()
}

fn encrypt(policy: &Policy) -> Result<Vec<u8>, Error> {
    SYSTEM.0.encrypt_with(policy, b"message", &mut random("encrypt"))
}

/// A ciphertext with a sound id and tag, from an encryptor who changes the header first.
fn forge(policy: &Policy, change: impl FnOnce(&mut Header)) -> Vec<u8> {
    let seed = Seed::draw(&mut random("seed"));
    let (mut header, z) = SYSTEM.0.encapsulate(Formula::new(policy).unwrap(), id_scalar(&seed.id()), &mut random("r"));
    change(&mut header);
    seed.seal(&header, &z, b"message").unwrap()
}

#[track_caller]
fn assert_malformed<T>(result: Result<T, Error>, cause: &str) {
    let error = result.err();
    assert!(matches!(error, Some(Error::Malformed { why, .. }) if why.contains(cause)), "{error:?}");
}

#[test]
fn no_unsatisfying_set_of_leaves_yields_the_secret() {
    let all = key(&[("a", "yes"), ("b", "yes"), ("c", "yes")]);
    // Each policy with its smallest satisfying sets, as bits by leaf.
    let cases: [(Policy, &[usize]); 5] = [
        (yes("a"), &[0b1]),
        (and(yes("a"), yes("b")), &[0b11]),
        (and(yes("a"), and(leaf("a", "no", false), yes("c"))), &[0b111]),
        (and(or(yes("a"), yes("b")), yes("c")), &[0b101, 0b110]),
        (or(and(yes("a"), yes("b")), and(yes("a"), yes("c"))), &[0b0011, 0b1100]),
    ];
    for (policy, satisfying) in cases {
        let id = random("id").scalar();
        let (header, z) = SYSTEM.0.encapsulate(Formula::new(&policy).unwrap(), id, &mut random("r"));
        let wildcard = header.formula.inputs.len();
        for set in 0..2 << wildcard {
            let leaves: Vec<usize> = (0..=wildcard).filter(|index| set >> index & 1 == 1).collect();
            let expected = satisfying.iter().any(|satisfying| set == satisfying | 1 << wildcard);
            assert_eq!(all.decapsulate(&header, id, &leaves).unwrap() == z, expected, "{policy}: leaves {leaves:?}");
        }
    }
}

#[test]
fn keys_that_are_spliced_or_relabelled_open_nothing() {
    /// The attribute values, `k1`, `k2`, the points of `a` and `b`, then the wildcard's two.
    fn pieces(key: &AttributeKey) -> Vec<Vec<u8>> {
        let bytes = key.to_bytes();
        let layout = [(0, 1), (0, 1), (0, 1), (2, 2), (0, 2), (0, 2), (2, 2)];
        Reader::parse("key", &bytes, |reader| {
            let mut piece = |(count_bytes, fields)| {
                let mut piece = reader.take(count_bytes)?.to_vec();
                (0..fields).try_for_each(|_| reader.field().map(|field| piece.field(field))).map(|()| piece)
            };
            layout.into_iter().map(&mut piece).collect()
        })
        .unwrap()
    }
    let keys = [("yes", "no"), ("no", "yes"), ("yes", "yes")].map(|(a, b)| pieces(&key(&[("a", a), ("b", b)])));
    let ciphertext = encrypt(&and(yes("a"), leaf("b", "no", false))).unwrap();
    let open = |from: &dyn Fn(usize) -> usize| {
        let bytes: Vec<u8> = (0..7).flat_map(|piece| keys[from(piece)][piece].clone()).collect();
        AttributeKey::from_bytes(&bytes).unwrap().decrypt(&ciphertext)
    };
    assert_eq!(*open(&|_| 2).unwrap(), b"message");
    // Claiming the third key's values gets past the satisfaction check. Each other piece is from either of the two.
    for choice in 0..64 {
        assert_malformed(open(&|piece| if piece == 0 { 2 } else { choice >> (piece - 1) & 1 }), "altered");
    }
}

#[test]
fn the_policy_shown_is_the_one_enforced() {
    let policy = or(leaf("country", "US", true), leaf("country", "RU", true));
    let forged = forge(&policy, |header| header.formula.inputs[1].leaf.value = "DE".into());
    assert_malformed(policy_of(&forged), "shows one value and enforces another");
    assert_malformed(could_decrypt(&Attributes::new(), &forged), "shows one value");
    assert_malformed(key(&[("country", "US")]).decrypt(&forged), "shows one value");

    let posing = encrypt(&leaf("region", "EU and not country: FR", true)).unwrap();
    assert_eq!(policy_of(&posing).unwrap().to_string(), r#"region: "EU and not country: FR""#);
}

#[test]
fn input_that_would_wrap_a_length_is_refused() {
    let too_large = |error: Option<Error>| assert!(matches!(error, Some(Error::TooLarge { .. })), "{error:?}");
    let longest = "x".repeat(65_535 - 48);
    assert_eq!(*key(&[("a", &longest)]).decrypt(&encrypt(&leaf("a", &longest, true)).unwrap()).unwrap(), b"message");
    too_large(encrypt(&leaf("ab", &longest, true)).err());
    too_large(encrypt(&(0..MAX_LEAVES).fold(yes("a"), |policy, _| or(policy, yes("a")))).err());
    too_large(SYSTEM.0.encrypt(&yes("a"), &vec![0; MAX_MESSAGE_BYTES + 1]).err());

    let longest = "x".repeat(65_535 - 72 - WILDCARD_LABEL.len());
    assert!(AttributeKey::from_bytes(&key(&[(&longest, "v")]).to_bytes()).is_ok());
    too_large(SYSTEM.1.keygen(&Attributes::from([(longest + "x", "v".into())])).err());
}

#[test]
fn the_wildcard_label_is_reserved() {
    assert_malformed(encrypt(&yes(WILDCARD_LABEL)), "reserved");
    assert_malformed(SYSTEM.1.keygen(&Attributes::from([(WILDCARD_LABEL.into(), "v".into())])), "reserved");
}

#[test]
fn gates_must_form_one_tree() {
    let ciphertext = encrypt(&and(and(yes("a"), yes("b")), yes("c"))).unwrap();
    let with_gates = |gates: [[usize; 3]; 2]| {
        let mut encoded = Vec::new();
        for wires in gates {
            encoded.push(0);
            wires.into_iter().for_each(|wire| encoded.count(wire));
        }
        const FIRST_GATE: usize = 54;
        policy_of(&[&ciphertext[..FIRST_GATE], &encoded, &ciphertext[FIRST_GATE + 14..]].concat())
    };
    assert_eq!(with_gates([[3, 0, 4], [2, 1, 3]]).unwrap().to_string(), "c: yes and b: yes and a: yes");
    let cycles = [[[0, 3, 3], [1, 2, 4]], [[0, 4, 3], [1, 3, 4]]];
    let bad_wires = [[[0, 0, 3], [3, 2, 4]], [[0, 1, 4], [3, 2, 4]], [[0, 1, 2], [3, 2, 4]], [[0, 9, 3], [3, 2, 4]]];
    for gates in cycles.into_iter().chain(bad_wires) {
        assert_malformed(with_gates(gates), "do not form a tree");
    }
}

/// Every truncation, one more byte, and a changed bit in every byte.
fn damaged(original: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let flipped = |at: usize| [&original[..at], &[original[at] ^ 1 << (at % 8)], &original[at + 1..]].concat();
    (0..original.len()).flat_map(move |at| [original[..at].to_vec(), flipped(at)]).chain([[original, &[0]].concat()])
}

#[test]
fn a_damaged_key_is_refused_or_encodes_back_to_the_same_bytes() {
    fn check(original: &[u8], round_trip: impl Fn(&[u8]) -> Result<Vec<u8>, Error>) {
        assert_eq!(round_trip(original).unwrap(), original);
        for bytes in damaged(original) {
            assert!(round_trip(&bytes).ok().is_none_or(|encoded| encoded == bytes && bytes.len() == original.len()));
        }
    }
    check(&SYSTEM.1.to_bytes(), |bytes| Ok(MasterKey::from_bytes(bytes)?.to_bytes().to_vec()));
    check(&key(&[("a", "b"), ("z", "b")]).to_bytes(), |bytes| Ok(AttributeKey::from_bytes(bytes)?.to_bytes().to_vec()));
    let public = SYSTEM.0.to_bytes();
    assert!(damaged(&public).step_by(13).all(|bytes| PublicKey::from_bytes(&bytes).is_err()));
}

#[test]
fn a_damaged_ciphertext_never_opens() {
    // The key uses neither the last leaf nor its slot, so only the tag protects those points.
    let original = encrypt(&or(yes("a"), leaf("a", "yes", false))).unwrap();
    let holder = key(&[("a", "yes")]);
    assert_eq!(*holder.decrypt(&original).unwrap(), b"message");
    for (index, bytes) in damaged(&original).enumerate() {
        if let Ok(parsed) = Ciphertext::parse(&bytes) {
            assert!(bytes[48..].starts_with(&parsed.header.to_bytes()) && bytes.len() == original.len());
            assert!(index % 19 != 0 || holder.decrypt(&bytes).is_err());
        }
    }
    assert_malformed(holder.decrypt(&original[6..]), "v1.3.8");
}

#[test]
fn every_point_in_use_must_be_in_its_group() {
    let (g1, g2): (G1Affine, G2Affine) = (curve_point(&mut random("g1")), curve_point(&mut random("g2")));
    let policy = and(yes("a"), leaf("a", "no", false));
    let holder = key(&[("a", "yes")]);
    let ciphertext = forge(&policy, |_| {});
    assert_eq!(*holder.decrypt(&ciphertext).unwrap(), b"message");

    /// A copy of `bytes` for each point in them, with `outsider` in its place.
    fn replaced<P: Element>(bytes: &[u8], outsider: P, count: usize) -> Vec<Vec<u8>> {
        let mut encoded = Vec::new();
        outsider.encode(&mut encoded);
        let places = (0..=bytes.len() - P::BYTES).filter(|&at| P::decode(&bytes[at..at + P::BYTES]).is_ok());
        let copies: Vec<_> = places.map(|at| [&bytes[..at], &encoded, &bytes[at + P::BYTES..]].concat()).collect();
        assert_eq!(copies.len(), count);
        copies
    }
    let forgeries = |bytes: &[u8], in_g1, in_g2| {
        [replaced(bytes, OnCurve::from(g1), in_g1), replaced(bytes, OnCurve::from(g2), in_g2)].concat()
    };
    for forged in forgeries(&ciphertext, 12, 12) {
        assert_malformed(holder.decrypt(&forged), NOT_IN_GROUP);
    }
    for forged in forgeries(&holder.to_bytes(), 16, 3) {
        assert_malformed(AttributeKey::from_bytes(&forged).unwrap().decrypt(&ciphertext), NOT_IN_GROUP);
    }
    let public = SYSTEM.0.to_bytes();
    for forged in [forgeries(&public, 6, 8), replaced(&public, Fq12::from(1), 2)].concat() {
        assert_malformed(PublicKey::from_bytes(&forged), NOT_IN_GROUP);
    }
    assert!(OnCurve::<G1Affine>::decode(&[0; 96]).is_err());
}

#[test]
fn points_that_cancel_out_open_nothing() {
    let point = (<G1Affine as ark_ec::AffineRepr>::generator() * random("point").scalar()).into_affine();
    let forged = forge(&yes("a"), |header| header.c3 = vec![Encoded::new(&[point; 3]), Encoded::new(&[-point; 3])]);
    assert_malformed(key(&[("a", "yes")]).decrypt(&forged), "altered");
}
