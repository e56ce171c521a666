//! Finds the images of textures: within the file, or beside it.

use std::io;

use foldhash::HashMap;
use ufbx::{Scene, Texture};

use crate::import::{Resources, files, text};

/// It holds none of ufbx's own types, since images are read on several threads.
pub(super) struct ImageFiles<'a> {
    resources: &'a Resources<'a>,
    /// By the number of a texture.
    paths: Vec<String>,
    /// By a file name with no folder, which is unique.
    embedded: HashMap<String, &'a [u8]>,
    /// By a relative path, where its file was when the model was saved.
    absolute: HashMap<String, String>,
    /// Where exporters and model sites put a model's images.
    folders: [String; 3],
}

impl<'a> ImageFiles<'a> {
    /// `stem` is the model's file name without its extension.
    pub fn new(scene: &'a Scene, stem: &str, resources: &'a Resources) -> Self {
        let folders = [format!("{stem}.fbm"), "textures".into(), "../textures".into()];
        let (paths, embedded, absolute) = Default::default();
        let mut found = Self { resources, paths, embedded, absolute, folders };
        for texture in &scene.textures {
            let names = [&texture.raw_relative_filename, &texture.raw_absolute_filename];
            let path = found.add(names.map(|name| &**name), &texture.content);
            found.paths.push(path);
        }
        // Some exporters embed an image without connecting it to its texture.
        for video in scene.videos.iter().filter(|video| !video.content.is_empty()) {
            found.add([&video.raw_relative_filename, &video.raw_absolute_filename], &video.content);
        }
        found
    }

    fn add(&mut self, names: [&[u8]; 2], content: &'a [u8]) -> String {
        let [relative, absolute] = names.map(text::escaped);
        let path = if relative.is_empty() { &absolute } else { &relative };
        if content.is_empty() {
            if let (Ok(path), Ok(absolute)) =
                (files::local_path(path), files::local_path(&absolute))
            {
                self.absolute.insert(path, absolute);
            }
            return path.to_string();
        }
        let last = path.rsplit(['/', '\\', ':']).next().filter(|name| !matches!(*name, "" | "."));
        let mut name = last.unwrap_or("embedded").to_owned();
        if self.embedded.get(&name).is_some_and(|&other| other != content) {
            name = format!("{name} ({:08x})", crc32fast::hash(content));
        }
        self.embedded.insert(name.clone(), content);
        name
    }

    /// What to fetch the texture's image by. Empty if it names none.
    pub fn path(&self, texture: &Texture) -> &str {
        &self.paths[texture.element.typed_id as usize]
    }

    /// [`files::fetch`] asks for a path, and at last for its file name alone.
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if let Some(content) = self.embedded.get(path) {
            return Ok(content.to_vec());
        }
        (self.resources)(path).or_else(|error| {
            let folders = self.folders.iter().filter(|_| !path.contains('/'));
            let others = folders.map(|folder| format!("{folder}/{path}"));
            let absolute =
                self.absolute.get(path).filter(|other| other.contains('/') && *other != path);
            others
                .chain(absolute.cloned())
                .find_map(|other| (self.resources)(&other).ok())
                .ok_or(error)
        })
    }
}
