//! `wasm-bindgen`, as far as trunk calls it for this site. Cargo.lock keeps it at the library's version.
//!
//! It first splits off the code that the page and the worker load on demand, for which trunk has no step.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use wasm_bindgen_cli_support::Bindgen;
use wasm_split_cli_support::{Options, transform};

fn main() -> Result<()> {
    let (mut input, mut out, mut name) = (None, None, None);
    for argument in std::env::args().skip(1) {
        match argument.split_once('=').unwrap_or((&argument, "")) {
            ("--version", _) => {
                println!("wasm-bindgen {}", wasm_bindgen_shared::version());
                return Ok(());
            }
            ("--target", "web") | ("--no-typescript", _) => {}
            ("--out-dir", folder) => out = Some(PathBuf::from(folder)),
            ("--out-name", given) => name = Some(given.to_owned()),
            _ if argument.starts_with("--") => bail!("{argument} needs the whole of wasm-bindgen-cli"),
            _ => input = Some(PathBuf::from(&argument)),
        }
    }
    let (input, out) = input.zip(out).context("the input or --out-dir is missing")?;
    let name = name.context("--out-name is missing")?;
    let is_split = ["page", "worker"].contains(&name.as_str());
    let input = if is_split { split(&input, &out.join(format!("{name}-parts")))? } else { input };
    let mut bindgen = Bindgen::new();
    bindgen.web(true)?.typescript(false).demangle(false).keep_lld_exports(is_split);
    // For deployment, wasm-opt sorts the functions by name, which compresses better, and then drops the names.
    bindgen.remove_name_section(!out.ends_with("release"));
    bindgen.input_path(input).out_name(&name).generate(out)
}

/// Leaves the parts and their loader in `folder`, for `web/finish.sh`. Returns the path of what remains.
fn split(input: &Path, folder: &Path) -> Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let (wasm, main) = (fs::read(input)?, folder.with_extension("main.wasm"));
    let mut options = Options::new(&wasm);
    (options.output_dir, options.main_out_path) = (folder, &main);
    transform(options).map_err(|error| anyhow!("{} cannot be split: {error:#}", input.display()))?;
    Ok(main)
}
