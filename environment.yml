# Installed into .toolchain/ when the machine's own Node or Rust will not do.
channels:
  - conda-forge
dependencies:
  - nodejs=24
  - rust=1.96.0
  - rust-std-wasm32-unknown-unknown=1.96.0
