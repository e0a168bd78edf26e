//! The one bounded reader, and the one writer, behind every format.
//!
//! Counts and lengths are little-endian. A *field* is some bytes behind their 16-bit length. A matrix is a field that
//! holds its rows, its columns, then its entries by row; a vector is one column.

use zeroize::{Zeroize, Zeroizing};

use crate::Error;

/// The most that a field holds.
pub const MAX_FIELD_BYTES: usize = u16::MAX as usize;

/// A scalar or group element, with exactly one encoding.
pub trait Element: Copy + Default + Zeroize {
    const BYTES: usize;
    /// `bytes` is `BYTES` long. The error says what is wrong with it.
    fn decode(bytes: &[u8]) -> Result<Self, &'static str>;
    fn encode(&self, out: &mut Vec<u8>);
}

/// The encoded size of a matrix or vector, with its length.
pub const fn matrix_bytes<T: Element>(entries: usize) -> usize {
    6 + entries * T::BYTES
}

/// An empty buffer for a message, which may be too big to allocate.
pub fn message_buffer(capacity: usize) -> Result<Vec<u8>, Error> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(capacity).map_err(|_| Error::OutOfMemory)?;
    Ok(buffer)
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    rest: &'a [u8],
    what: &'static str,
}

impl<'a> Reader<'a> {
    /// Runs `read`, which must consume all of `bytes`. Errors call the input `what`.
    pub fn parse<T>(
        what: &'static str,
        bytes: &'a [u8],
        read: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut reader = Self { rest: bytes, what };
        let value = read(&mut reader)?;
        reader.require(reader.rest.is_empty(), "it has trailing bytes")?;
        Ok(value)
    }

    pub fn malformed(&self, why: &'static str) -> Error {
        Error::Malformed { what: self.what, why }
    }

    pub fn require(&self, condition: bool, why: &'static str) -> Result<(), Error> {
        if condition { Ok(()) } else { Err(self.malformed(why)) }
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Error> {
        self.rest.split_off(..length).ok_or(self.malformed("it is cut short, or is something else"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let bytes = self.take(N)?;
        Ok(std::array::from_fn(|i| bytes[i]))
    }

    pub fn flag(&mut self) -> Result<bool, Error> {
        let [byte] = self.array()?;
        self.require(byte <= 1, "a flag is neither 0 nor 1")?;
        Ok(byte == 1)
    }

    pub fn count(&mut self) -> Result<usize, Error> {
        Ok(u16::from_le_bytes(self.array()?).into())
    }

    /// Reads a count whose value the rest of the input has already decided.
    pub fn expect_count(&mut self, expected: usize, why: &'static str) -> Result<(), Error> {
        let count = self.count()?;
        self.require(count == expected, why)
    }

    pub fn field(&mut self) -> Result<&'a [u8], Error> {
        let length = self.count()?;
        self.take(length)
    }

    /// Bytes behind a 32-bit length.
    pub fn long_field(&mut self) -> Result<&'a [u8], Error> {
        let length = u32::from_le_bytes(self.array()?);
        self.take(length as usize)
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        Self::parse(self.what, self.field()?, read)
    }

    pub fn text(&mut self) -> Result<&'a str, Error> {
        str::from_utf8(self.field()?).map_err(|_| self.malformed("a label or value is not UTF-8"))
    }

    pub fn element<T: Element>(&mut self) -> Result<T, Error> {
        T::decode(self.take(T::BYTES)?).map_err(|why| self.malformed(why))
    }

    pub fn shape(&mut self, rows: usize, columns: usize) -> Result<(), Error> {
        [rows, columns].into_iter().try_for_each(|size| self.expect_count(size, "a matrix has the wrong shape"))
    }

    pub fn matrix<T: Element, const R: usize, const C: usize>(&mut self) -> Result<[[T; C]; R], Error> {
        self.nested(|matrix| {
            matrix.shape(R, C)?;
            let mut entries = Zeroizing::new([[T::default(); C]; R]);
            for entry in entries.as_flattened_mut() {
                *entry = matrix.element()?;
            }
            Ok(*entries)
        })
    }

    pub fn vector<T: Element, const N: usize>(&mut self) -> Result<[T; N], Error> {
        Ok(self.matrix::<T, N, 1>()?.map(|[entry]| entry))
    }
}

/// Callers refuse oversized input first. A length that would still wrap is a bug, and panics.
pub trait Writer {
    fn count(&mut self, count: usize);
    fn field(&mut self, bytes: &[u8]);
    fn nested(&mut self, write: impl FnOnce(&mut Self));
    fn long_nested(&mut self, write: impl FnOnce(&mut Self));
    fn matrix<T: Element, const C: usize>(&mut self, rows: &[[T; C]]);

    fn vector<T: Element>(&mut self, entries: &[T]) {
        self.matrix(entries.as_chunks::<1>().0);
    }
}

impl Writer for Vec<u8> {
    fn count(&mut self, count: usize) {
        self.extend(u16::try_from(count).expect("sizes are checked first").to_le_bytes());
    }

    fn field(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.extend_from_slice(bytes);
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self)) {
        with_length(self, write, |length| u16::try_from(length).map(u16::to_le_bytes).ok());
    }

    fn long_nested(&mut self, write: impl FnOnce(&mut Self)) {
        with_length(self, write, |length| u32::try_from(length).map(u32::to_le_bytes).ok());
    }

    fn matrix<T: Element, const C: usize>(&mut self, rows: &[[T; C]]) {
        self.nested(|out| {
            out.count(rows.len());
            out.count(C);
            rows.as_flattened().iter().for_each(|entry| entry.encode(out));
        });
    }
}

/// Writes in place and fills in the length afterwards, so that no secret passes through a second buffer.
fn with_length<const N: usize>(
    out: &mut Vec<u8>,
    write: impl FnOnce(&mut Vec<u8>),
    encode: impl FnOnce(usize) -> Option<[u8; N]>,
) {
    out.extend([0; N]);
    let start = out.len();
    write(out);
    let length = encode(out.len() - start).expect("sizes are checked first");
    out[start - N..start].copy_from_slice(&length);
}
