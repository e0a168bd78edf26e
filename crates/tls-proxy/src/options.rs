use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Parser, value_parser};
use hyper::Uri;
use hyper::header::HeaderValue;

use crate::proxy::Route;

const EXAMPLE: &str = "\
The sign token comes from --token-file or GEOKEY_TOKEN, never from an argument.
With several zones, give one token a line, in the order of --zone.

Example:
  geokey token create --role sign --colo CDG | jq -r .token > sign.token
  geokey-tls --colo https://cdg.example.net --zone $GEOKEY_ZONE --token-file sign.token \\
    --listen 0.0.0.0:443 --upstream http://127.0.0.1:8080 --upstream api.example.com=http://127.0.0.1:9000";

/// Terminates TLS with no private key of its own: a geokey colo signs each handshake.
#[derive(Parser)]
#[command(name = "geokey-tls", version, after_help = EXAMPLE)]
pub struct Options {
    /// The colo that supplies certificates and signatures. Repeat it to name fallbacks
    #[arg(long = "colo", value_name = "URL", required = true, value_parser = colo_url)]
    pub(crate) colos: Vec<Uri>,

    /// The zone whose certificates to serve. May be repeated
    #[arg(long = "zone", value_name = "ID", required = true, env = "GEOKEY_ZONE", value_parser = zone_id)]
    pub(crate) zones: Vec<String>,

    /// A file that holds the sign token
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) server: ServerOptions,
}

#[derive(Args)]
pub struct ServerOptions {
    /// Where to accept TLS. Port 0 picks a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8443", value_parser = socket_address)]
    pub(crate) listen: SocketAddr,

    /// Where to send requests: URL for every host, or HOST=URL for one, such as *.example.com. May be repeated
    #[arg(long = "upstream", value_name = "[HOST=]URL", required = true, value_parser = route)]
    pub(crate) routes: Vec<Route>,

    /// PEM certificates to trust for https colos and upstreams, in place of the system's
    #[arg(long, value_name = "FILE")]
    pub(crate) ca_file: Option<PathBuf>,

    /// Handshakes in progress at once. At the limit, a new connection displaces the oldest
    #[arg(long, value_name = "N", default_value_t = 2048, value_parser = value_parser!(u32).range(2..=20_000))]
    pub(crate) max_handshakes: u32,

    /// How long open connections may go on after SIGTERM
    #[arg(long, value_name = "N", default_value_t = 30)]
    pub(crate) drain_seconds: u32,

    /// Where to serve /metrics and /healthz, over plain HTTP
    #[arg(long, value_name = "HOST:PORT", requires = "metrics_token_file", value_parser = socket_address)]
    pub(crate) metrics: Option<SocketAddr>,

    /// A file that holds the bearer token for /metrics: any secret that you choose
    #[arg(long, value_name = "FILE", requires = "metrics")]
    metrics_token_file: Option<PathBuf>,

    /// Allow --metrics on an address other than loopback, because a TLS proxy is in front of it
    #[arg(long, requires = "metrics")]
    metrics_behind_tls_proxy: bool,
}

impl Options {
    /// An `Authorization` header for each zone.
    pub(crate) fn tokens(&self) -> Result<Vec<HeaderValue>> {
        let text = match &self.token_file {
            Some(path) => read_token_file(path)?,
            None => std::env::var("GEOKEY_TOKEN").unwrap_or_default(),
        };
        let tokens = text.split_whitespace().map(bearer).collect::<Result<Vec<_>>>()?;
        ensure!(!tokens.is_empty(), "no sign token: set GEOKEY_TOKEN, or put it in the file named by --token-file");
        ensure!(
            tokens.len() == self.zones.len(),
            "each zone needs its own sign token, but there are {} of --zone and {} of tokens",
            self.zones.len(),
            tokens.len()
        );
        Ok(tokens)
    }
}

impl ServerOptions {
    /// The address of the metrics listener, and the `Authorization` header that it demands.
    pub(crate) fn metrics_access(&self) -> Result<Option<(SocketAddr, HeaderValue)>> {
        let (Some(address), Some(path)) = (self.metrics, &self.metrics_token_file) else { return Ok(None) };
        ensure!(
            address.ip().is_loopback() || self.metrics_behind_tls_proxy,
            "--metrics is plain HTTP: use a loopback address, or state --metrics-behind-tls-proxy"
        );
        let token = read_token_file(path)?;
        ensure!(!token.is_empty(), "{} is empty", path.display());
        Ok(Some((address, bearer(&token)?)))
    }
}

fn read_token_file(path: &Path) -> Result<String> {
    // The path is left out of this error, in case someone passed the token itself.
    let text = std::fs::read_to_string(path).context("cannot read a token file")?;
    Ok(text.trim_start_matches('\u{feff}').trim().to_owned())
}

fn bearer(token: &str) -> Result<HeaderValue> {
    let is_token = token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~+/=".contains(&byte));
    ensure!(is_token, "a token has a character that no token has; give it alone, without quotes or JSON");
    let mut header = HeaderValue::from_str(&format!("Bearer {token}"))?;
    header.set_sensitive(true);
    Ok(header)
}

fn origin(text: &str) -> Result<Uri> {
    let url: Uri = text.parse().context("not a URL")?;
    let (Some("http" | "https"), Some(authority)) = (url.scheme_str(), url.authority()) else {
        bail!("the URL must start with http:// or https://");
    };
    ensure!(!authority.as_str().contains('@'), "the URL may not hold a user name or password");
    ensure!(url.path() == "/" && url.query().is_none(), "the URL may not have a path or query");
    Ok(url)
}

fn colo_url(text: &str) -> Result<Uri> {
    let url = origin(text)?;
    let host = url.host().unwrap_or_default();
    let is_loopback =
        host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    ensure!(
        is_loopback || url.scheme_str() == Some("https"),
        "a colo on another machine needs https, to hide the token"
    );
    Ok(url)
}

fn route(text: &str) -> Result<Route> {
    let Some((host, url)) = text.split_once('=').filter(|(host, _)| !host.contains('/')) else {
        return Ok(Route { host: None, upstream: origin(text)? });
    };
    let name = host.strip_prefix("*.").unwrap_or(host);
    let is_host = rustls::pki_types::ServerName::try_from(name).is_ok();
    ensure!(is_host, "the part before = must be a host, such as example.com or *.example.com");
    Ok(Route { host: Some(host.trim_end_matches('.').to_ascii_lowercase()), upstream: origin(url)? })
}

fn zone_id(text: &str) -> Result<String> {
    let is_id = text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    ensure!(is_id, "a zone id is 32 hex digits; `geokey zone list` shows it");
    Ok(text.to_ascii_lowercase())
}

fn socket_address(text: &str) -> Result<SocketAddr> {
    text.to_socket_addrs().ok().and_then(|mut found| found.next()).context("expected HOST:PORT, such as 0.0.0.0:443")
}
