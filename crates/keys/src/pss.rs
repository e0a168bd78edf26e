//! EMSA-PSS (RFC 8017, 9.1.1) over a digest, which WebCrypto does not offer. The private operation is the caller's.
//!
//! It hashes about ten short inputs, and in workerd each call into native code costs more than the hash.

use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::{Malformed, fill_randomly};

/// With MGF1, and a salt as long as the digest, as TLS requires. The digest's length names its hash.
/// The result is as wide as the modulus.
pub fn encode_pss(modulus_bits: usize, digest: &[u8]) -> Result<Vec<u8>, Malformed> {
    match digest.len() {
        32 => encode::<Sha256>(modulus_bits, digest),
        48 => encode::<Sha384>(modulus_bits, digest),
        64 => encode::<Sha512>(modulus_bits, digest),
        _ => Err(Malformed::Length("the digest")),
    }
}

fn encode<Hash: Digest>(modulus_bits: usize, digest: &[u8]) -> Result<Vec<u8>, Malformed> {
    let bits = modulus_bits.saturating_sub(1);
    let length = bits.div_ceil(8);
    let zeros = length.checked_sub(2 * digest.len() + 2).ok_or(Malformed::Length("the modulus"))?;

    let mut block = vec![0; zeros + 1 + digest.len()];
    block[zeros] = 1;
    let salt = &mut block[zeros + 1..];
    fill_randomly(salt);
    let seed = Hash::new().chain_update([0; 8]).chain_update(digest).chain_update(salt).finalize();
    for (counter, chunk) in (0u32..).zip(block.chunks_mut(digest.len())) {
        let mask = Hash::new().chain_update(&seed).chain_update(counter.to_be_bytes()).finalize();
        chunk.iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
    }
    block[0] &= 0xff >> (8 * length - bits);
    Ok([&[0][..modulus_bits.div_ceil(8) - length], &block, &seed, &[0xbc]].concat())
}
