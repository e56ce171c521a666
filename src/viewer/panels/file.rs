//! Chooses what the file shows: its scene, variant and animation.

use egui::Ui;

use super::options::remaining_rows;
use crate::OptionGroup;
use crate::viewer::document::Document;
use crate::viewer::widgets::*;

pub fn panel(ui: &mut Ui, document: &mut Document) -> crate::Result<()> {
    let (imported, mut options) = (&document.imported, document.edited().render.clone());
    title(ui, "Model");
    // A name from one file would be an error for another.
    let models = &document.edited().models;
    let is_one_file = models.iter().all(|model| model.file() == models[0].file());
    if imported.scenes.len() > 1 && is_one_file {
        named_choice(ui, "Scene", &mut options.scene, &imported.scenes);
    }
    if !imported.variants.is_empty() && is_one_file {
        named_choice(ui, "Variant", &mut options.variant, &imported.variants);
    }
    super::material::preset_option(ui, &mut options.material);
    let laid_out = ["scene", "variant", "material", "animation", "at"];
    remaining_rows(ui, &mut options, OptionGroup::File, &laid_out)?;

    if document.edited().duration().is_some() {
        title(ui, "Animation");
        if imported.clips.len() > 1 && is_one_file {
            named_choice(ui, "Clip", &mut options.animation, &imported.clips);
        }
        let mut is_at_rest = options.moment().is_none();
        if checkbox(ui, "Rest pose", &mut is_at_rest) {
            (options.at, options.animation) = ((!is_at_rest).then_some(0.0), None);
            // A shutter needs a time to open at.
            options.shutter.take_if(|_| is_at_rest);
        }
    }
    document.edit_options(options)
}

/// The option holds a name or an index. Names need not be unique, so a new choice is an index then.
fn named_choice(ui: &mut Ui, label: &str, chosen: &mut Option<String>, names: &[String]) {
    let position = |wanted: &String| {
        let by_name = names.iter().position(|name| name.to_lowercase() == wanted.to_lowercase());
        by_name.or_else(|| wanted.parse().ok())
    };
    let items =
        names.iter().enumerate().map(|(index, name)| (Some(index), name_or(name, label, index)));
    let items: Vec<_> = [(None, "Default".into())].into_iter().chain(items).collect();
    let mut index = chosen.as_ref().and_then(position);
    if choice(ui, label, &mut index, &items) {
        let is_usable =
            |index: usize| !names[index].is_empty() && position(&names[index]) == Some(index);
        *chosen = index
            .map(|index| if is_usable(index) { names[index].clone() } else { index.to_string() });
    }
}
