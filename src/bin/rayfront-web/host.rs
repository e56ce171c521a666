//! The functions that the worker's script provides, in the global `host`.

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

    /// Reads one file of a file set.
    #[wasm_bindgen(catch)]
    pub fn read(file_set: u32, path: &str) -> Result<Vec<u8>, js_sys::Error>;

    /// Asks the page to open the file set in a new worker. On success this worker is terminated, so
    /// the call only ever returns an error message.
    pub async fn replace(file_set: u32, on_building: JsValue) -> JsValue;

    /// Downloads a decoder that was split from this program, unless it is there already.
    #[wasm_bindgen(catch, js_name = loadDecoder)]
    pub fn load_decoder(name: &str) -> Result<(), js_sys::Error>;

    /// The scene has been read. It may say itself how it is lit.
    pub fn building(brings_sky: bool);
    pub fn loaded(file_set: u32, error: Option<String>);

    #[wasm_bindgen(js_name = pipelinesReady)]
    pub async fn pipelines_ready();

    /// Shows the browser's file dialog. Resolves to a file set's `id` and `paths` as JSON, or to null if
    /// the user cancels.
    #[wasm_bindgen(js_name = chooseFiles)]
    pub async fn choose_files() -> JsValue;
    pub fn download(name: &str, bytes: &[u8]);
    pub fn warn(text: &str);
    pub fn panicked(text: &str);
}
