//! The few symbols that the font lacks, drawn from their geometry.

use egui::epaint::text::{GlyphBitmap, GlyphRasterizer, GlyphRasterizerRequest, RasterizedGlyph};
use egui::{Color32, ColorImage, Context, Painter, Pos2, Rect, Shape, Stroke, pos2, vec2};

/// egui's colour picker labels its copy button with this.
const COPY: &str = "📋";

pub fn install(context: &Context) {
    context.add_glyph_rasterizer(GlyphRasterizer::new("rayfront", copy_glyph));
}

/// Two sheets, one over the other.
fn copy_glyph(request: &GlyphRasterizerRequest) -> Option<RasterizedGlyph> {
    if request.cluster != COPY {
        return None;
    }
    let side = (0.9 * request.font_size_px).round().max(6.0);
    let (line, step) = ((side / 12.0).round().max(1.0), (side / 4.0).round());
    let front = Rect::from_min_max(pos2(0.0, step), pos2(side - step, side));
    let back = front.translate(vec2(step, -step));
    let pixel = |index: usize| {
        let at = pos2((index % side as usize) as f32 + 0.5, (index / side as usize) as f32 + 0.5);
        let sheet = [front, back].into_iter().find(|sheet| sheet.contains(at));
        if sheet.is_some_and(|sheet| !sheet.shrink(line).contains(at)) {
            Color32::WHITE
        } else {
            Color32::TRANSPARENT
        }
    };
    let image =
        ColorImage::new([side as usize; 2], (0..(side * side) as usize).map(pixel).collect());
    let bitmap =
        GlyphBitmap { image, offset_px: vec2(0.0, -(0.9 * side).round()), is_color: false };
    Some(RasterizedGlyph { bitmap, advance_px: side })
}

/// It points right, or down if `is_open`.
pub fn triangle(painter: &Painter, centre: Pos2, radius: f32, is_open: bool, colour: Color32) {
    let corners = [vec2(0.8, 0.0), vec2(-0.6, 0.9), vec2(-0.6, -0.9)];
    let placed =
        corners.map(|corner| centre + radius * if is_open { -corner.rot90() } else { corner });
    painter.add(Shape::convex_polygon(placed.into(), colour, Stroke::NONE));
}

pub fn pause(painter: &Painter, centre: Pos2, colour: Color32) {
    for side in [-3.0, 3.0] {
        painter.rect_filled(
            Rect::from_center_size(centre + vec2(side, 0.0), vec2(3.0, 10.0)),
            0.0,
            colour,
        );
    }
}

pub fn eye(painter: &Painter, centre: Pos2, is_open: bool, colour: Color32) {
    let stroke = Stroke::new(1.1, colour);
    for height in if is_open { &[3.6, -3.6][..] } else { &[3.0] } {
        let lid = (-4..=4)
            .map(|step| step as f32 / 4.0)
            .map(|x| centre + vec2(6.0 * x, height * (1.0 - x * x)));
        painter.add(Shape::line(lid.collect(), stroke));
    }
    if is_open {
        painter.circle_filled(centre, 1.7, colour);
    }
}
