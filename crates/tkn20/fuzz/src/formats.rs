//! Edits a real key or ciphertext, since random bytes seldom get past the first length. Nothing may panic, a key that
//! parses must encode back to the same bytes, and no edited ciphertext may open.
//!
//! From crates/tkn20: `cargo fuzz run --sanitizer none formats`.
#![no_main]

use std::sync::LazyLock;

use base64::prelude::*;
use tkn20::{AttributeKey, MasterKey, PublicKey};

/// A public key, a master key, an attribute key and a ciphertext that it opens.
static ORIGINALS: LazyLock<[Vec<u8>; 4]> = LazyLock::new(|| {
    let vectors: serde_json::Value =
        serde_json::from_str(include_str!("../../../../tests/abe/vectors/circl.json")).unwrap();
    ["/publicKey", "/masterKey", "/cases/1/key", "/cases/1/ciphertext"]
        .map(|path| BASE64_STANDARD.decode(vectors.pointer(path).unwrap().as_str().unwrap()).unwrap())
});
static KEY: LazyLock<AttributeKey> = LazyLock::new(|| AttributeKey::from_bytes(&ORIGINALS[2]).unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((kind, edits)) = input.split_first() else { return };
    let kind = usize::from(*kind).min(3);
    let mut bytes = ORIGINALS[kind].clone();
    for &[low, high, action, byte] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % (bytes.len() + 1);
        match (action, bytes.get_mut(at)) {
            (255, _) => bytes.truncate(at),
            (254, Some(_)) => _ = bytes.remove(at),
            (..253, Some(old)) => *old = byte,
            _ => bytes.insert(at, byte),
        }
    }
    let encoded = match kind {
        0 => PublicKey::from_bytes(&bytes).map(|key| key.to_bytes()),
        1 => MasterKey::from_bytes(&bytes).map(|key| key.to_bytes().to_vec()),
        2 => AttributeKey::from_bytes(&bytes).map(|key| {
            let _ = key.decrypt(&ORIGINALS[3]);
            key.to_bytes().to_vec()
        }),
        _ => {
            let _ = tkn20::policy_of(&bytes).map(|policy| policy.to_string());
            KEY.decrypt(&bytes).map(|_| ORIGINALS[3].clone())
        }
    };
    assert!(encoded.ok().is_none_or(|encoded| encoded == bytes));
});
