//! The benchmark's baseline: the same server, signing with a key from a file.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Parser;
use geokey_tls::ServerOptions;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};

#[derive(Parser)]
struct Options {
    #[arg(long)]
    chain: PathBuf,
    #[arg(long)]
    key: PathBuf,
    #[command(flatten)]
    server: ServerOptions,
}

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let chain = CertificateDer::pem_file_iter(options.chain)?.collect::<Result<_, _>>()?;
    let key = PrivateKeyDer::from_pem_file(options.key)?;
    let certified = CertifiedKey::from_der(chain, key, &rustls::crypto::aws_lc_rs::default_provider())?;
    geokey_tls::run_with(&options.server, Arc::new(SingleCertAndKey::from(certified)))
}
