//! What the worker's script offers, as the global `host`.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    #[wasm_bindgen(js_name = requestFrame)]
    pub fn request_frame(milliseconds: f64);

    /// The device has finished a frame.
    #[wasm_bindgen(js_name = frameDone)]
    pub fn frame_done();

    /// Resolves once the frame that is being drawn is on the screen.
    #[wasm_bindgen(js_name = afterFrame)]
    pub async fn after_frame();

    /// A file of a bundle.
    #[wasm_bindgen(catch)]
    pub fn read(bundle: u32, path: &str) -> Result<Vec<u8>, js_sys::Error>;

    /// Has a new worker open the bundle. If it succeeds this one is ended, so only an error comes back.
    pub async fn replace(bundle: u32, on_building: JsValue) -> JsValue;

    pub fn building();
    pub fn loaded(bundle: u32, error: Option<String>);

    #[wasm_bindgen(js_name = pipelinesReady)]
    pub async fn pipelines_ready();

    #[wasm_bindgen(js_name = chooseFiles)]
    pub fn choose_files();
    pub fn download(name: &str, bytes: &[u8]);
    pub fn warn(text: &str);
    pub fn panicked(text: &str);
}
