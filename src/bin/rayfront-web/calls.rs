//! What a page can ask of the viewer. `web/src/types.ts` describes the arguments.

use js_sys::{Array, Float32Array, Promise, Uint8Array};
use rayfront::import::RenderOptions;
use rayfront::viewer::{Document, encode};
use rayfront::{Camera, Image, Projection};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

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
        let (view, document) = (parse::<CameraJson>(json)?, self.document()?);
        let mut camera = document.edited().camera.clone();
        let target = view.look_at.map_or(document.navigator.pivot(&camera), Into::into);
        if view.position.or(view.look_at).is_some() {
            let aimed = Camera::looking(view.position.map_or(camera.position, Into::into), target)?;
            (camera.position, camera.orientation) = (aimed.position, aimed.orientation);
            camera.focus_distance = aimed.focus_distance;
        }
        camera.projection = view
            .fov
            .map_or(camera.projection, |fov| Projection::Perspective { fov: fov.to_radians() });
        camera.aperture_radius = view.aperture.unwrap_or(camera.aperture_radius);
        camera.focus_distance = view.focus.unwrap_or(camera.focus_distance);
        camera.validate()?;
        document.navigate(|navigator, shown| {
            navigator.centre_on(&mut camera.clone(), target);
            *shown = camera;
        });
        Ok(())
    }

    /// A key that is absent keeps its value, and one that is null returns to the default.
    #[wasm_bindgen(js_name = setSettings)]
    pub fn set_settings(&mut self, json: &str) -> Result<(), JsError> {
        let (changes, document) = (parse::<serde_json::Map<_, _>>(json)?, self.document()?);
        let mut all = serde_json::to_value(&document.edited().render)?;
        changes.into_iter().for_each(|(key, value)| all[key] = value);
        // An option that is off is left out, as in a scene file.
        all.as_object_mut().into_iter().for_each(|all| all.retain(|_, value| !value.is_null()));
        let options: RenderOptions = parse(&all.to_string())?;
        Ok(document.set_options(options)?)
    }

    /// Resolves to the width, the height and the radiance.
    #[wasm_bindgen(js_name = readImage)]
    pub fn read_image(&self) -> Result<Promise, JsError> {
        self.with_image(|image| {
            let ([width, height], data) =
                (image.size(), Float32Array::from(bytemuck::cast_slice(image.pixels())));
            Ok(Array::of3(&width.into(), &height.into(), &data).into())
        })
    }

    /// Resolves to the bytes of a PNG or OpenEXR file.
    pub fn encode(&self, is_png: bool) -> Result<Promise, JsError> {
        let options = self.viewer.shown_options().unwrap_or_default();
        self.with_image(move |image| {
            Ok(Uint8Array::from(&encode(&image, is_png, &options)?[..]).into())
        })
    }

    fn with_image(
        &self,
        then: impl FnOnce(Image) -> Result<JsValue, JsError> + 'static,
    ) -> Result<Promise, JsError> {
        let viewport = self.viewer.viewport();
        let reading = viewport.ok_or_else(|| JsError::new("there is no picture yet"))?.read_image();
        Ok(wasm_bindgen_futures::future_to_promise(async move {
            Ok(then(reading.await.map_err(JsError::from)?)?)
        }))
    }
}
