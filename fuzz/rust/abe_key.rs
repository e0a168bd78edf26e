//! A key that parses must encode back to the same bytes, and must be safe to use.
#![no_main]

mod vectors;

use tkn20::{AttributeKey, Attributes, Leaf, MasterKey, Policy, PublicKey};
use vectors::{CASES, is_sampled};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(key) = AttributeKey::from_bytes(bytes) {
        assert_eq!(*key.to_bytes(), bytes);
        if is_sampled(bytes, 16) {
            let Some(case) = CASES.get(bytes.len() % CASES.len()) else { return };
            if let (Ok(message), Ok(original)) = (key.decrypt(&case.ciphertext), case.key.decrypt(&case.ciphertext)) {
                assert_eq!(message, original);
            }
        }
    }
    if let Ok(key) = MasterKey::from_bytes(bytes) {
        assert_eq!(*key.to_bytes(), bytes);
        if is_sampled(bytes, 256) {
            _ = key.keygen(&Attributes::new());
        }
    }
    if let Ok(key) = PublicKey::from_bytes(bytes) {
        assert_eq!(key.to_bytes(), bytes);
        if is_sampled(bytes, 256) {
            _ = key.encrypt(&Policy::Leaf(Leaf { label: "a".into(), value: "b".into(), positive: false }), b"");
        }
    }
});
