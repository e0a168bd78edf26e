/// No message holds any part of a key or plaintext.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The ciphertext is meant for other keys. This is routine.
    #[error("the key's attributes do not satisfy the ciphertext's policy")]
    NotSatisfied,
    /// The input is broken or forged.
    #[error("malformed {what}: {why}")]
    Malformed { what: &'static str, why: &'static str },
    #[error("too large: the limit is {limit} {unit}")]
    TooLarge { limit: usize, unit: &'static str },
    #[error("not enough memory for a message of this size")]
    OutOfMemory,
    #[error("the system gave no random bytes")]
    NoRandomness,
}

impl Error {
    /// Refuses a `size` above `limit`.
    pub fn check_limit(size: usize, limit: usize, unit: &'static str) -> Result<(), Self> {
        if size > limit { Err(Self::TooLarge { limit, unit }) } else { Ok(()) }
    }
}
