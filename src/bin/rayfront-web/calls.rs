//! What a page can ask of the viewer. `web/src/types.ts` describes the arguments.

use js_sys::{Array, Float32Array, Promise, Uint8Array};
use rayfront::viewer::{Document, Severity, check_options};
use rayfront::{ImageFormat, OptionInfo, Overrides, Projection, RenderOptions};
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

/// Refuses the settings that would be wrong for any scene. Returns the names of the options that they
/// exclude. It needs no device, so the page calls it itself.
#[wasm_bindgen(js_name = checkSettings)]
pub fn check_settings(json: &str) -> Result<Vec<String>, JsError> {
    let changes = parse_settings(json)?;
    check_options(&changes)?;
    let is_on = |option: &&OptionInfo| {
        option.get(changes.values()).is_some_and(|text| !option.is_switch() || text == "yes")
    };
    let given: Vec<_> = RenderOptions::ALL.iter().filter(is_on).collect();
    let is_excluded = |other: &&OptionInfo| given.iter().any(|option| option.conflicts_with(other));
    Ok(RenderOptions::ALL.iter().filter(is_excluded).map(|other| other.name().into()).collect())
}

/// Going through a value keeps lines and columns, which the page never saw, out of the errors.
fn parse_settings(json: &str) -> serde_json::Result<Overrides> {
    serde_json::from_value(serde_json::from_str(json)?)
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
        self.set_options(&options.into()).map(drop)
    }

    /// A key that is absent keeps its value, and one that is null returns to the default. Returns
    /// whether the scene's file is now being read again.
    #[wasm_bindgen(js_name = setSettings)]
    pub fn set_settings(&mut self, json: &str) -> Result<bool, JsError> {
        self.set_options(&parse_settings(json)?)
    }

    fn set_options(&mut self, changes: &Overrides) -> Result<bool, JsError> {
        let is_reopening = self.viewer.set_options(changes)?;
        self.is_picture_stale = true;
        Ok(is_reopening)
    }

    /// Returns to the sky that the scene was opened with.
    #[wasm_bindgen(js_name = restoreSky)]
    pub fn restore_sky(&mut self) -> Result<(), JsError> {
        let sky = self.own_sky.clone().ok_or_else(|| JsError::new("no scene is open"))?;
        self.is_picture_stale = true;
        Ok(self.viewer.set_sky(sky)?)
    }

    #[wasm_bindgen(js_name = clearWeights)]
    pub fn clear_weights(&mut self) {
        self.is_picture_stale = true;
        self.viewer.clear_weights();
    }

    #[wasm_bindgen(js_name = setEmbedded)]
    pub fn set_embedded(&mut self, is_embedded: bool) {
        self.viewer.set_embedded(is_embedded);
    }

    #[wasm_bindgen(js_name = isUnsaved)]
    pub fn is_unsaved(&self) -> bool {
        self.viewer.is_unsaved()
    }

    #[wasm_bindgen(js_name = markSaved)]
    pub fn mark_saved(&mut self) {
        self.viewer.mark_saved();
    }

    /// Shows in the panels an error that the page already knows of.
    #[wasm_bindgen(js_name = showError)]
    pub fn show_error(&mut self, text: &str) {
        self.viewer.notify(Severity::Error, text);
        self.viewer.take_notices();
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
