//! Leaves code out of the first download. `tools/bindgen` moves it, with all that only it uses, to a file of its own.

use claimbench_core::Error;

/// `on_demand!(part, function => fn(A) -> B).await` loads the code of `part`, and gives the function.
#[macro_export]
macro_rules! on_demand {
    ($part:ident, $function:expr => $signature:ty) => {{
        #[cfg(all(feature = "on-demand", target_arch = "wasm32"))]
        #[wasm_split_helpers::wasm_split($part, fallible)]
        fn load() -> ::std::result::Result<$signature, $crate::Unloaded> {
            Ok($function)
        }
        #[cfg(not(all(feature = "on-demand", target_arch = "wasm32")))]
        async fn load() -> ::std::result::Result<$signature, $crate::Unloaded> {
            Ok($function)
        }
        async { load().await.map_err(claimbench_core::Error::from) }
    }};
}

pub struct Unloaded;

impl From<wasm_split_helpers::SplitLoaderError> for Unloaded {
    fn from(_: wasm_split_helpers::SplitLoaderError) -> Self {
        Self
    }
}

impl From<Unloaded> for Error {
    fn from(_: Unloaded) -> Self {
        Self::new("the site's code for this could not be loaded")
            .remedy("Check the connection and try again, or reload the page.")
    }
}
