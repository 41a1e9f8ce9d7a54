//! Loads the Wasm of `core`'s modules when a file calls for one. `web/finish.sh` lists them in the start script.

use claimbench_core::Error;
use js_sys::{Function, Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{XmlHttpRequest, XmlHttpRequestResponseType};

pub fn run(name: &'static str, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let module = started(name).map_err(|_| {
        Error::new(format!("the site's code for {name} could not be loaded"))
            .remedy("Check the connection, and reload the page.")
    })?;
    match call(&module, "run", &Uint8Array::from(bytes)) {
        Ok(result) => Ok(Uint8Array::new(&result).to_vec()),
        // Anything but a message is a panic, or the end of the module's memory.
        Err(thrown) => Err(thrown.as_string().map_or_else(
            || Error::new("it is damaged, or too large for a browser").remedy("Try the command line."),
            Error::new,
        )),
    }
}

/// `core` reads without waiting, so this blocks, as a worker may.
fn started(name: &str) -> Result<JsValue, JsValue> {
    let entry = Reflect::get(&Reflect::get(&js_sys::global(), &"modules".into())?, &name.into())?;
    let module = Reflect::get(&entry, &"bindings".into())?;
    if let Some(url) = Reflect::get(&entry, &"unloaded".into())?.as_string() {
        let (request, options) = (XmlHttpRequest::new()?, Object::new());
        request.open_with_async("GET", &url, false)?;
        request.set_response_type(XmlHttpRequestResponseType::Arraybuffer);
        request.send()?;
        Reflect::set(&options, &"module".into(), &request.response()?)?;
        call(&module, "initSync", &options)?;
        Reflect::set(&entry, &"unloaded".into(), &JsValue::NULL)?;
    }
    Ok(module)
}

fn call(module: &JsValue, function: &str, argument: &JsValue) -> Result<JsValue, JsValue> {
    Reflect::get(module, &function.into())?.dyn_into::<Function>()?.call1(&JsValue::NULL, argument)
}
