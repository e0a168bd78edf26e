//! An envelope opens only unaltered and in its own context, and no key, nonce or digest of any length causes a panic.
#![no_main]

use std::sync::LazyLock;

use geokey_keys::ecdsa::{NistP256, NistP384, NistP521, Nonce};
use geokey_keys::*;

static COLO: LazyLock<ColoIdentity> = LazyLock::new(|| ColoIdentity::from_seed(&[1; 32]).unwrap());
/// Nothing is sealed under this secret. libFuzzer copies what it sees compared, real envelopes too, into later inputs.
const UNUSED: [u8; 32] = [4; 32];
const NAME: TlsKeyName = TlsKeyName { zone: "zone", key_id: "key", policy_key_id: "policy" };

libfuzzer_sys::fuzz_target!(|input: (u8, &str, &str, &[u8], &[u8])| {
    let (kind, context, other_context, edit, bytes) = input;
    let secret = SealingKey::from_secret(&[2; 32]).unwrap();
    let policy_key = PolicyKey::from_bytes(&[3; 32]).unwrap();
    match kind {
        0 => {
            let sealed = seal_to_colo(COLO.public_key(), context, bytes).unwrap();
            let altered = edited(&sealed, edit);
            check(COLO.open(other_context, &altered), altered == sealed && context == other_context, bytes);
        }
        1 => {
            let sealed = seal_tls_key(&policy_key.public_key(), TlsKeyName { zone: context, ..NAME }, bytes).unwrap();
            let both = [&sealed.wrapped_data_key[..], &sealed.sealed_key].concat();
            let altered = edited(&both, edit);
            let (wrapped, key) = altered.split_at(sealed.wrapped_data_key.len().min(altered.len()));
            let opened = policy_key.open_tls_key(TlsKeyName { zone: other_context, ..NAME }, wrapped, key);
            check(opened, altered == both && context == other_context, bytes);
        }
        2 => {
            assert!(ColoIdentity::from_seed(&UNUSED).unwrap().open(context, bytes).is_err());
            assert!(PolicyKey::from_bytes(&UNUSED).unwrap().rewrap_data_key(NAME, bytes, edit, context).is_err());
        }
        3 => {
            _ = (COLO.shared_with(bytes), seal_to_colo(bytes, context, edit), seal_tls_key(bytes, NAME, edit));
            _ = (ColoIdentity::from_seed(bytes), PolicyKey::from_bytes(bytes));
        }
        4 => _ = Nonce::<NistP256>::prepare(bytes).map(|all| all.into_iter().map(|k| k.sign(edit, bytes)).last()),
        5 => _ = Nonce::<NistP384>::prepare(bytes).map(|all| all.into_iter().map(|k| k.sign(edit, bytes)).last()),
        6 => _ = Nonce::<NistP521>::prepare(bytes).map(|all| all.into_iter().map(|k| k.sign(edit, bytes)).last()),
        _ => {
            assert!(SealingKey::from_secret(&UNUSED).unwrap().open(&[context], bytes).is_err());
            let fields = |text| str::split(text, ',').collect::<Vec<_>>();
            let sealed = secret.seal(&fields(context), bytes);
            let altered = edited(&sealed, edit);
            check(secret.open(&fields(other_context), &altered), altered == sealed && context == other_context, bytes);
        }
    }
});

fn check(opened: Result<Plaintext, Malformed>, intact: bool, plaintext: &[u8]) {
    assert_eq!(opened.ok().as_deref().map(Vec::as_slice), intact.then_some(plaintext));
}

fn edited(original: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for &[action, at, byte] in edits.as_chunks().0 {
        let at = usize::from(at) % (bytes.len() + 1);
        match (action % 4, bytes.get_mut(at)) {
            (0, _) => bytes.truncate(at),
            (1, Some(_)) => _ = bytes.remove(at),
            (2, Some(old)) => *old ^= byte,
            _ => bytes.insert(at, byte),
        }
    }
    bytes
}
