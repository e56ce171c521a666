//! What a page can ask of the viewer. `web/src/types.ts` describes the arguments.

use js_sys::{Array, Float32Array, Promise, Uint8Array};
use rayfront::viewer::Document;
use rayfront::{ImageFormat, Projection, RenderOptions};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::App;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct CameraJson {
    position: Option<[f64; 3]>,
    look_at: Option<[f64; 3]>,
    fov: Option<f32>,
    aperture: Option<f32>,
    focus: Option<f32>,
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, JsError> {
    Ok(serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))?)
}

#[wasm_bindgen]
impl App {
    fn document(&mut self) -> Result<&mut Document, JsError> {
        self.viewer.document_mut().ok_or_else(|| JsError::new("no scene is open"))
    }

    pub fn camera(&mut self) -> Result<String, JsError> {
        let document = self.document()?;
        let camera = &document.edited().camera;
        Ok(serde_json::to_string(&CameraJson {
            position: Some(camera.position.into()),
            look_at: Some(document.navigator.pivot(camera).into()),
            fov: if let Projection::Perspective { fov } = camera.projection {
                Some(fov.to_degrees())
            } else {
                None
            },
            aperture: Some(camera.aperture_radius),
            focus: Some(camera.focus_distance),
        })?)
    }

    #[wasm_bindgen(js_name = setCamera)]
    pub fn set_camera(&mut self, json: &str) -> Result<(), JsError> {
        let (view, mut options) = (parse::<CameraJson>(json)?, RenderOptions::default());
        (options.look_from, options.look_at) = (view.position, view.look_at);
        (options.fov, options.aperture, options.focus) = (view.fov, view.aperture, view.focus);
        Ok(self.viewer.set_options(&options.into()).map(drop)?)
    }

    /// A key that is absent keeps its value, and one that is null returns to the default. Returns
    /// whether the scene's file is now being read again.
    #[wasm_bindgen(js_name = setSettings)]
    pub fn set_settings(&mut self, json: &str) -> Result<bool, JsError> {
        Ok(self.viewer.set_options(&serde_json::from_str(json)?)?)
    }

    /// Resolves to the width, the height, the radiance, and any alpha.
    #[wasm_bindgen(js_name = readImage)]
    pub fn read_image(&self) -> Result<Promise, JsError> {
        let viewport = self.viewer.viewport();
        let reading = viewport.ok_or_else(|| JsError::new("there is no picture yet"))?.read_image();
        Ok(future_to_promise(async move {
            let image = reading.await.map_err(JsError::from)?;
            let [width, height] = image.size().map(JsValue::from);
            let radiance = Float32Array::from(bytemuck::cast_slice(image.pixels()));
            let alpha = image.channel("A").map(Float32Array::from).into();
            Ok(Array::of4(&width, &height, &radiance, &alpha).into())
        }))
    }

    /// Resolves to the bytes of an image file with this extension.
    pub fn encode(&mut self, extension: &str) -> Result<Promise, JsError> {
        let painter = self.painter.as_ref().ok_or_else(|| JsError::new("there is no device"))?;
        let format = ImageFormat::of(format!("image.{extension}"))?;
        let encoding =
            self.viewer.encode(&painter.context, format).map_err(|cause| JsError::new(&cause))?;
        Ok(future_to_promise(async move {
            let bytes = encoding.await.map_err(|cause| JsError::new(&cause))?;
            Ok(Uint8Array::from(&bytes[..]).into())
        }))
    }
}
