use geokey_keys::{ColoIdentity, Malformed, PolicyKey, SealingKey, TlsKeyName, seal_tls_key, seal_to_colo};

const NAME: TlsKeyName = TlsKeyName { zone: "zone", key_id: "key", policy_key_id: "policy" };
const PKCS8: &[u8] = b"a private key";

fn colo(seed: u8) -> ColoIdentity {
    ColoIdentity::from_seed(&[seed; 32]).unwrap()
}

/// Every truncation of an envelope, and the envelope with each byte changed.
fn damaged(envelope: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..envelope.len()).flat_map(|at| {
        let mut flipped = envelope.to_vec();
        flipped[at] ^= 0x80;
        [flipped, envelope[..at].to_vec()]
    })
}

#[test]
fn a_tls_key_opens_only_under_its_own_name_and_policy_key() {
    let policy_key = PolicyKey::generate();
    let sealed = seal_tls_key(&policy_key.public_key(), NAME, PKCS8).unwrap();
    let open = |key: &PolicyKey, name| key.open_tls_key(name, &sealed.wrapped_data_key, &sealed.sealed_key);

    assert_eq!(*open(&PolicyKey::from_bytes(policy_key.expose_secret()).unwrap(), NAME).unwrap(), PKCS8);
    assert_eq!(open(&PolicyKey::generate(), NAME), Err(Malformed::Authentication));
    for name in [
        TlsKeyName { zone: "other", ..NAME },
        TlsKeyName { key_id: "other", ..NAME },
        TlsKeyName { policy_key_id: "other", ..NAME },
        TlsKeyName { zone: "zonek", key_id: "ey", ..NAME },
    ] {
        assert_eq!(open(&policy_key, name), Err(Malformed::Authentication));
    }
}

#[test]
fn any_damage_to_either_envelope_is_refused() {
    let key = PolicyKey::generate();
    let sealed = seal_tls_key(&key.public_key(), NAME, PKCS8).unwrap();
    assert!(damaged(&sealed.wrapped_data_key).all(|wrapped| key.check_data_key(NAME, &wrapped).is_err()));
    assert!(damaged(&sealed.sealed_key).all(|tls| key.open_tls_key(NAME, &sealed.wrapped_data_key, &tls).is_err()));
}

#[test]
fn a_rewrapped_data_key_opens_the_same_sealed_key_for_the_new_policy_key_alone() {
    let (old, new) = (PolicyKey::generate(), PolicyKey::generate());
    let sealed = seal_tls_key(&old.public_key(), NAME, PKCS8).unwrap();
    let rewrapped = old.rewrap_data_key(NAME, &sealed.wrapped_data_key, &new.public_key(), "new").unwrap();
    let name = TlsKeyName { policy_key_id: "new", ..NAME };

    assert_eq!(*new.open_tls_key(name, &rewrapped, &sealed.sealed_key).unwrap(), PKCS8);
    assert_eq!(old.check_data_key(name, &rewrapped), Err(Malformed::Authentication));
}

#[test]
fn what_is_sealed_to_a_colo_opens_for_it_alone_in_that_context() {
    let sealed = seal_to_colo(colo(1).public_key(), "context", b"colo key").unwrap();
    assert_eq!(*colo(1).open("context", &sealed).unwrap(), b"colo key");
    assert_eq!(colo(1).open("other", &sealed), Err(Malformed::Authentication));
    assert_eq!(colo(2).open("context", &sealed), Err(Malformed::Authentication));
}

#[test]
fn two_colos_share_a_key_that_a_third_lacks() {
    let shared = |own, peer| colo(own).shared_with(colo(peer).public_key()).unwrap();
    let sealed = shared(1, 2).seal(&["forward"], b"request");
    assert_eq!(*shared(2, 1).open(&["forward"], &sealed).unwrap(), b"request");
    assert_eq!(shared(3, 1).open(&["forward"], &sealed), Err(Malformed::Authentication));
    assert_ne!(shared(1, 2).seal(&["forward"], b"request"), sealed);
}

#[test]
fn weak_and_short_public_keys_are_refused() {
    assert_eq!(colo(1).shared_with(&[0; 64]).err(), Some(Malformed::WeakPublicKey));
    assert_eq!(seal_to_colo(&[0; 64], "", b""), Err(Malformed::WeakPublicKey));
    assert!(matches!(seal_to_colo(&[9; 32], "", b""), Err(Malformed::Length(_))));
    assert!(matches!(seal_tls_key(&[9; 31], NAME, PKCS8), Err(Malformed::Length(_))));
}

#[test]
fn a_newer_format_is_named() {
    let key = SealingKey::from_secret(&[1; 32]).unwrap();
    let mut sealed = key.seal(&[], b"");
    sealed[0] = 2;
    assert_eq!(key.open(&[], &sealed), Err(Malformed::Version(2)));
}

#[test]
fn derived_secrets_depend_on_the_secret_and_the_purpose() {
    let derive = |secret, purpose| SealingKey::from_secret(&[secret; 32]).unwrap().derive(purpose);
    assert_eq!(derive(1, "a"), derive(1, "a"));
    assert_ne!(derive(1, "a"), derive(1, "b"));
    assert_ne!(derive(1, "a"), derive(2, "a"));
}
