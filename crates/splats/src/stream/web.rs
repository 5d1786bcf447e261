//! The browser's timer and `fetch`.

use std::time::Duration;

use wasm_bindgen_futures::JsFuture;
use web_sys::js_sys::{self, Promise};
use web_sys::wasm_bindgen::JsCast;

/// A worker's global scope has the same two functions as a window.
fn scope() -> web_sys::Window {
    js_sys::global().unchecked_into()
}

pub(super) async fn sleep(time: Duration) {
    let milliseconds = i32::try_from(time.as_millis()).unwrap_or(i32::MAX);
    let timer = Promise::new(&mut |resolve, _| {
        let _ =
            scope().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, milliseconds);
    });
    let _ = JsFuture::from(timer).await;
}

#[cfg(feature = "sog")]
pub(super) async fn fetch(folder: String, path: String) -> std::io::Result<Vec<u8>> {
    use std::io::{Error, ErrorKind};

    let failed =
        |error| Error::other(String::from(js_sys::Error::unchecked_from_js(error).message()));
    let parts = path.split('/').map(|part| String::from(js_sys::encode_uri_component(part)));
    let url = format!("{folder}/{}", Vec::from_iter(parts).join("/"));
    let response = JsFuture::from(scope().fetch_with_str(&url)).await.map_err(failed)?;
    let response: web_sys::Response = response.unchecked_into();
    if !response.ok() {
        let kind = if response.status() == 404 { ErrorKind::NotFound } else { ErrorKind::Other };
        return Err(Error::new(kind, format!("the server answered {}", response.status())));
    }
    let body = JsFuture::from(response.array_buffer().map_err(failed)?).await.map_err(failed)?;
    Ok(js_sys::Uint8Array::new(&body).to_vec())
}
