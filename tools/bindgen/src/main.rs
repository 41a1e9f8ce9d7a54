//! `wasm-bindgen`, as far as trunk calls it for this site. Cargo.lock keeps it at the library's version.

use anyhow::{Context, Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let (mut bindgen, mut out) = (Bindgen::new(), None);
    bindgen.web(true)?.typescript(false).remove_name_section(true).demangle(false);
    for argument in std::env::args().skip(1) {
        match argument.split_once('=').unwrap_or((&argument, "")) {
            ("--version", _) => {
                println!("wasm-bindgen {}", wasm_bindgen_shared::version());
                return Ok(());
            }
            ("--target", "web") | ("--no-typescript", _) => {}
            ("--out-dir", folder) => out = Some(folder.to_owned()),
            ("--out-name", name) => _ = bindgen.out_name(name),
            _ if argument.starts_with("--") => bail!("{argument} needs the whole of wasm-bindgen-cli"),
            _ => _ = bindgen.input_path(&argument),
        }
    }
    bindgen.generate(out.context("--out-dir is missing")?)
}
