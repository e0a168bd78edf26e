use std::process::ExitCode;

use clap::Parser;
use geokey_tls::Options;

fn main() -> ExitCode {
    match geokey_tls::run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("geokey-tls: {error:#}");
            ExitCode::FAILURE
        }
    }
}
