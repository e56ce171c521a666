//! Colours, type and spacing. The greys are neutral, so that they do not tint the picture.

use egui::{
    Color32, Context, FontData, FontDefinitions, FontId, Frame, Stroke, TextStyle, Theme, vec2,
};

pub const ACCENT: Color32 = Color32::from_rgb(0xf2, 0xb1, 0x4b);
pub const BACKDROP: Color32 = Color32::from_gray(0x14);
pub const AXES: [Color32; 3] = [
    Color32::from_rgb(0xf0, 0x60, 0x5d),
    Color32::from_rgb(0x7d, 0xcb, 0x5a),
    Color32::from_rgb(0x5b, 0x9c, 0xf5),
];
const PANEL: Color32 = Color32::from_gray(0x1f);
const RAISED: Color32 = Color32::from_gray(0x28);
const LINE: Color32 = Color32::from_gray(0x35);

pub fn apply(context: &Context) {
    // egui's other fonts would be a thirtieth of the browser's download.
    let mut fonts = FontDefinitions::empty();
    fonts
        .font_data
        .insert("text".into(), FontData::from_static(epaint_default_fonts::UBUNTU_LIGHT).into());
    fonts.families.values_mut().for_each(|family| family.push("text".into()));
    context.set_fonts(fonts);
    super::icons::install(context);
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        for (text, size) in [
            (TextStyle::Body, 13.5),
            (TextStyle::Button, 13.5),
            (TextStyle::Small, 11.5),
            (TextStyle::Heading, 17.0),
        ] {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size = vec2(52.0, 22.0);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.menu_margin = 6.into();

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
            (PANEL, RAISED, BACKDROP);
        visuals.window_stroke = Stroke::new(1.0, LINE);
        visuals.weak_text_color = Some(Color32::from_gray(0x9a));
        visuals.warn_fg_color = ACCENT;
        visuals.error_fg_color = Color32::from_rgb(0xff, 0x7b, 0x72);
        visuals.selection.bg_fill = Color32::from_rgb(0x5e, 0x48, 0x24);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(0xff, 0xdc, 0xa0));
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        visuals.indent_has_left_vline = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = LINE;
        widgets.noninteractive.fg_stroke.color = Color32::from_gray(0xd2);
        for (state, fill, text) in [
            (&mut widgets.inactive, 0x36, 0xe0),
            (&mut widgets.hovered, 0x44, 0xff),
            (&mut widgets.active, 0x50, 0xff),
            (&mut widgets.open, 0x3c, 0xff),
        ] {
            (state.bg_fill, state.weak_bg_fill) =
                (Color32::from_gray(fill), Color32::from_gray(fill));
            state.fg_stroke.color = Color32::from_gray(text);
            (state.corner_radius, state.bg_stroke, state.expansion) = (4.into(), Stroke::NONE, 0.0);
        }
    });
}

/// For what floats over the picture.
pub fn popup(context: &Context) -> Frame {
    Frame::popup(&context.global_style()).corner_radius(8).inner_margin(12)
}

pub fn panel(margin_x: i8, margin_y: i8) -> Frame {
    Frame::new().fill(PANEL).inner_margin(egui::Margin::symmetric(margin_x, margin_y))
}
