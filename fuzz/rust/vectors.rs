//! CIRCL's keys and ciphertexts, which also seed the corpus.

use std::sync::LazyLock;

use base64::prelude::*;

pub struct Case {
    pub key: tkn20::AttributeKey,
    pub ciphertext: Vec<u8>,
}

pub static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let vectors: serde_json::Value = serde_json::from_str(include_str!("../../tests/abe/vectors/circl.json")).unwrap();
    let bytes = |value: &serde_json::Value| BASE64_STANDARD.decode(value.as_str().unwrap()).unwrap();
    let cases = vectors["cases"].as_array().unwrap().iter();
    cases
        .map(|case| Case {
            key: tkn20::AttributeKey::from_bytes(&bytes(&case["key"])).unwrap(),
            ciphertext: bytes(&case["ciphertext"]),
        })
        .collect()
});

/// A decryption costs as much as thousands of parses, so only some inputs get one. The same input always does.
pub fn is_sampled(input: &[u8], one_in: u64) -> bool {
    let hash = input.iter().fold(0u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    (hash >> 32).is_multiple_of(one_in)
}
