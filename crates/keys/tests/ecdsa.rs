use geokey_keys::Malformed;
use geokey_keys::ecdsa::{NistP256, Nonce};
use sha2::{Digest, Sha256};

// RFC 6979, A.2.5: P-256 with SHA-256, over "sample".
const PRIVATE_KEY: &str = "C9AFA9D845BA75166B5C215767B1D6934E50C3DB36E89B127B8A622B120F6721";
const K: &str = "A6E3C57DD01ABE90086538398355DD4C3B17AA873382B0F24D6129493D8AAD60";
const R: &str = "EFD48B2AACB6A8FD1140DD9CD45E81D69D2C877B56AAF991C34D0EA84EAF3716";
const S: &str = "F7CB1C942D657C41D436C7A1B6E29F65F3E900DBB9AFF4064DC4AB2F843ACDA8";

fn bytes(parts: &[&str]) -> Vec<u8> {
    let hex = parts.concat();
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

#[test]
fn matches_rfc_6979_when_the_nonce_shares_its_inversion_with_others() {
    let mut nonces = Nonce::<NistP256>::prepare(&bytes(&[S, R, K, R, R, S])).unwrap();
    let signature = nonces.remove(1).sign(&bytes(&[PRIVATE_KEY]), &Sha256::digest("sample"));
    assert_eq!(signature, Ok(bytes(&["3046", "022100", R, "022100", S])));
}

#[test]
fn scalars_out_of_range_are_refused() {
    let (zero, too_large) = ("00".repeat(32), "FF".repeat(32));
    let prepare = |parts: &[&str]| Nonce::<NistP256>::prepare(&bytes(parts));
    for pair in [[zero.as_str(), R], [&too_large, R], [K, &zero]] {
        assert!(matches!(prepare(&pair), Err(Malformed::Scalar(_))));
    }
    assert!(matches!(prepare(&[K]), Err(Malformed::Length(_))));
    for key in [zero.as_str(), &too_large, "01"] {
        assert!(prepare(&[K, R]).unwrap().remove(0).sign(&bytes(&[key]), &[1; 32]).is_err());
    }
}
