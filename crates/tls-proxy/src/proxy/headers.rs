use std::net::IpAddr;

use hyper::HeaderMap;
use hyper::header::{CONNECTION, COOKIE, FORWARDED, HOST, HeaderName, HeaderValue, UPGRADE};

const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

pub fn asks_for_websocket(headers: &HeaderMap) -> bool {
    headers.get(UPGRADE).is_some_and(|protocol| protocol.as_bytes().eq_ignore_ascii_case(b"websocket"))
}

/// Removes what concerns only one connection. A WebSocket upgrade alone is passed on: others, such as h2c, would
/// give the client a raw line to the upstream, on which it could forge `X-Forwarded-For`.
pub fn cross_hop(headers: &mut HeaderMap, is_websocket: bool) {
    let listed = headers.get_all(CONNECTION).iter().flat_map(|list| list.as_bytes().split(|&byte| byte == b','));
    let listed: Vec<_> = listed.filter_map(|name| HeaderName::from_bytes(name.trim_ascii()).ok()).collect();
    for name in listed.iter().map(HeaderName::as_str).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
    if is_websocket {
        headers.insert(CONNECTION, HeaderValue::from_static("upgrade"));
        headers.insert(UPGRADE, HeaderValue::from_static("websocket"));
    }
}

/// This is the first proxy on the path, so whatever the client claims about itself is discarded.
pub fn describe_client(headers: &mut HeaderMap, address: IpAddr, host: HeaderValue) {
    // CGI-style servers read `_` in a name as `-`.
    let is_claim = |name: &str| name.starts_with("x-forwarded-") || name == "x-real-ip" || name == FORWARDED;
    let claims: Vec<_> = headers.keys().filter(|name| is_claim(&name.as_str().replace('_', "-"))).cloned().collect();
    for name in claims {
        headers.remove(name);
    }
    headers.insert("x-forwarded-for", HeaderValue::try_from(address.to_string()).expect("an address is ASCII"));
    headers.insert("x-forwarded-proto", HeaderValue::from_static("https"));
    headers.insert("x-forwarded-host", host.clone());
    headers.insert(HOST, host);
}

/// HTTP/2 may send each cookie as its own field; HTTP/1.1 allows one (RFC 9113, section 8.2.3).
pub fn join_cookies(headers: &mut HeaderMap) {
    let cookies: Vec<_> = headers.get_all(COOKIE).iter().map(HeaderValue::as_bytes).collect();
    if cookies.len() > 1 {
        let joined = HeaderValue::from_bytes(&cookies.join(&b"; "[..])).expect("each part was a header value");
        headers.insert(COOKIE, joined);
    }
}
