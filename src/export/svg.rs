//! Line drawings as SVG. No name or path goes into the file.

use std::io::{self, Write};
use std::path::Path;

use glam::{Vec2, Vec4};

use super::file::{self, Existing};
use crate::Result;
use crate::passes::annotations::{HALF_A_DIGIT, Mark};
use crate::render::Drawing;
use crate::scene::{Color, Lines};

/// Writes `drawing` as paths, the visible ones in one group and the hidden ones in another.
pub(crate) fn write_svg(drawing: &Drawing, path: &Path, existing: Existing) -> Result<()> {
    file::write(path, existing, |svg| {
        let Drawing { size: [width, height], width: pen, dash_period: period, color, background, .. } = *drawing;
        writeln!(
            svg,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
        )?;
        if background.0.w > 0.0 {
            let fill = paint("fill", background);
            writeln!(svg, r#"<rect id="background" width="{width}" height="{height}" {fill}/>"#)?;
        }
        let ink = format!(r#"fill="none" {} stroke-linejoin="round""#, paint("stroke", color));
        let thin = pen * Lines::HIDDEN_WIDTH;
        let (dash, gap) = (period * Lines::DASH, period * (1.0 - Lines::DASH));
        let dashes = format!(r#"id="hidden" {ink} stroke-width="{thin:.3}" stroke-dasharray="{dash:.2} {gap:.2}""#);
        write_group(svg, &dashes, &drawing.hidden)?;
        let solid = format!(r#"id="visible" {ink} stroke-width="{pen}" stroke-linecap="round""#);
        write_group(svg, &solid, &drawing.visible)?;
        drawing.marks.iter().try_for_each(|mark| write_mark(svg, mark))?;
        writeln!(svg, "</svg>")
    })
}

/// The attributes that give `property` a colour. Opacity is separate, as print tools use SVG 1.1, which lacks RGBA.
fn paint(property: &str, color: Color) -> String {
    let [red, green, blue, _] = csscolorparser::Color::from(color.0.to_array()).to_rgba8();
    let opaque = format!(r##"{property}="#{red:02x}{green:02x}{blue:02x}""##);
    if color.0.w < 1.0 { format!(r#"{opaque} {property}-opacity="{:.3}""#, color.0.w) } else { opaque }
}

fn write_group(svg: &mut dyn Write, attributes: &str, paths: &[Vec<Vec2>]) -> io::Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    writeln!(svg, "<g {attributes}>")?;
    for path in paths {
        let is_closed = path.len() > 2 && path.first() == path.last();
        write!(svg, r#"<path d=""#)?;
        for (index, Vec2 { x, y }) in path[..path.len() - usize::from(is_closed)].iter().enumerate() {
            write!(svg, "{}{x:.2} {y:.2}", if index == 0 { "M" } else { " L" })?;
        }
        writeln!(svg, r#"{}"/>"#, if is_closed { " Z" } else { "" })?;
    }
    writeln!(svg, "</g>")
}

fn write_mark(svg: &mut dyn Write, mark: &Mark) -> io::Result<()> {
    /// The em size, as a fraction of the font's height.
    const EM: f32 = 0.89;
    let fill = |color: &Vec4| paint("fill", Color((color.truncate() / color.w.max(1e-6)).extend(color.w)));
    match mark {
        Mark::Box(rect, color) => {
            let ([x, y], [width, height]) = (rect.min.to_array(), rect.size().to_array());
            writeln!(svg, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" {}/>"#, fill(color))
        }
        Mark::Text { start, height, text, color } => {
            let (x, y, size) = (start.x, start.y + HALF_A_DIGIT * height, EM * height);
            // XML cannot represent most control characters, nor U+FFFE and U+FFFF.
            let is_unwritable =
                |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
            let text = quick_xml::escape::escape(text.replace(is_unwritable, " "));
            let font = format!(r#"font-family="Ubuntu, sans-serif" font-size="{size:.1}" {}"#, fill(color));
            writeln!(svg, r#"<text x="{x:.1}" y="{y:.1}" {font}>{text}</text>"#)
        }
    }
}
