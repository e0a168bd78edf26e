//! The geokey policy language: parsing, the canonical form, and compiling to ABE leaves.
//!
//! Text becomes an [`Expr`], in which NOT sits only on the tests. A [`Site`] becomes the attributes of its ABE key.
//! Nothing here evaluates an `Expr` directly: every answer comes from the compiled policy and the compiled
//! attributes, so a preview cannot disagree with the cryptography.

mod compile;
mod complete;
mod edit;
mod error;
mod explain;
mod expr;
mod geography;
mod lexer;
mod names;
mod parser;
mod site;
mod vocabulary;

pub use compile::{CompiledPolicy, parse_abe};
pub use complete::{Completion, Completions, Highlight, complete, highlight};
pub use edit::{Change, allow, bar, smallest_change};
pub use error::{PolicyError, Span};
pub use explain::{Reading, read};
pub use expr::{Expr, Joint, Test};
pub use geography::regions_of;
pub use names::{Term, governing_state, normalise_country};
pub use parser::{MAX_BYTES, MAX_DEPTH, MAX_TESTS};
pub use site::Site;
pub use vocabulary::{Vocabulary, canonicalise};
