//! `tools/bindgen` splits these two by their relocations, which the linker would otherwise drop.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_wasm = std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|target| target == "wasm32");
    if is_wasm && cfg!(feature = "on-demand") {
        for binary in ["page", "worker"] {
            println!("cargo::rustc-link-arg-bin={binary}=--emit-relocs");
        }
    }
}
