//! The HTTP side: from a finished handshake to the upstream.

mod connection;
mod forward;
mod headers;

pub use connection::serve_connection;
pub use forward::{Proxy, Route};
