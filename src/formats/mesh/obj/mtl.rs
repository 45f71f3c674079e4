//! MTL material libraries: each material's diffuse colour and texture.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::{Texture, Wrap};
use crate::formats::io::{Neighbours, Scanner, file, quote};
use crate::formats::mesh::geometry::{Paint, UPWARD_V, full_channel};
use crate::formats::mesh::texture;
use crate::formats::{Parsed, Remarks};

#[derive(Default)]
struct Material {
    color: Option<Vec3>,
    map: Option<Map>,
    has_opacity_map: bool,
    is_translucent: bool,
}

struct Map {
    path: PathBuf,
    wrap: Wrap,
    scale: Vec2,
    offset: Vec2,
}

/// Returns the paint for each material in `names`, from the libraries that an OBJ file's `mtllib` lines name. A
/// material that cannot be found or read gets a remark and the default paint.
pub(super) fn paints(
    neighbours: &Neighbours,
    libraries: &[String],
    names: &[&str],
    remarks: &mut Remarks,
) -> Vec<Paint> {
    let (mut materials, known_remarks) = (FxHashMap::default(), remarks.len());
    let mut seen = FxHashSet::default();
    let paths = libraries.iter().flat_map(|line| library_names(line)).map(|name| neighbours.find(name));
    for path in paths.filter(|path| seen.insert(path.clone())) {
        if let Err(cause) = file::read_small(&path)
            .and_then(|text| parse(&text, &|name| neighbours.find_from(&path, name), &mut materials))
        {
            remarks
                .push(format!("has materials that cannot be read ({}: {cause}); the default is used.", path.display()));
        }
    }
    let used: Vec<_> = names.iter().map(|&name| materials.get(name)).collect();
    if let Some((name, _)) = names.iter().zip(&used).find(|(_, material)| material.is_none())
        && remarks.len() == known_remarks
        && !libraries.is_empty()
    {
        remarks.push(format!(
            "uses the material {}, which no library defines; the default is used.",
            quote(name.as_bytes())
        ));
    }

    if used.iter().flatten().any(|material| material.is_translucent) {
        remarks.push("has translucent materials, which are drawn solid.".into());
    }

    let read = |(path, wrap, cutout): (&Path, Wrap, bool), remarks: &mut Remarks| {
        texture::read(path, remarks).map(|pixels| Texture { pixels, wrap: [wrap; 2], cutout })
    };
    let textures =
        texture::read_each(used.iter().flatten().filter_map(|material| material.texture_key()), read, remarks);
    let paint =
        |material: &Material| material.paint(material.texture_key().and_then(|key| textures.get(&key).cloned()));
    used.into_iter().map(|material| material.map(paint).unwrap_or_default()).collect()
}

/// A line may name one library with spaces in its name, or several.
fn library_names(line: &str) -> Vec<&str> {
    let is_list = line.split_whitespace().all(|word| word.to_lowercase().ends_with(".mtl"));
    if is_list { line.split_whitespace().collect() } else { vec![line] }
}

impl Material {
    fn texture_key(&self) -> Option<(&Path, Wrap, bool)> {
        self.map.as_ref().map(|map| (&*map.path, map.wrap, self.has_opacity_map))
    }

    fn paint(&self, texture: Option<Arc<Texture>>) -> Paint {
        let Some(map) = &self.map else { return Paint { color: self.color, ..Paint::default() } };
        let texture_from_uv = UPWARD_V * Affine2::from_scale_angle_translation(map.scale, 0.0, map.offset);
        // Maya writes black for the colour of a material that has a texture.
        Paint { color: self.color.filter(|&color| color != Vec3::ZERO), texture, texture_from_uv }
    }
}

/// Gives the path of a file that a library names.
type Find<'a> = &'a dyn Fn(&str) -> PathBuf;

fn parse(text: &str, find: Find, materials: &mut FxHashMap<String, Material>) -> Parsed<()> {
    let (mut scanner, mut current) = (Scanner::new(text.as_bytes(), 0..text.len()), None);
    while scanner.more() {
        match (&scanner.word().to_ascii_lowercase()[..], &mut current) {
            (b"newmtl", _) => current = Some(materials.entry(scanner.rest_of_line()).or_default()),
            (b"kd", Some(material)) => material.color = Some(color(&mut scanner)?),
            (b"map_kd", Some(material)) => material.map = map(&scanner.rest_of_line(), find),
            (b"d", Some(material)) => {
                material.is_translucent = scanner.rest_of_line().parse().is_ok_and(|d: f32| d < 1.0)
            }
            (b"map_d", Some(material)) => material.has_opacity_map = true,
            _ => {}
        }
        scanner.skip_line();
    }
    Ok(())
}

/// Reads a colour. A single number is a grey, and some writers' colours run to 255.
fn color(scanner: &mut Scanner) -> Parsed<Vec3> {
    let mut after_first = scanner.clone();
    after_first.more_on_line();
    let grey = Vec3::splat(after_first.number()? as f32);
    let color = if after_first.more_on_line() { scanner.vector("a colour")?.as_vec3() } else { grey };
    Ok((color / full_channel(color.max_element()) as f32).max(Vec3::ZERO).min(Vec3::ONE))
}

/// Parses a texture map: options, each with its values, and then a file name that may hold spaces.
fn map(line: &str, find: Find) -> Option<Map> {
    let (mut rest, mut wrap, mut scale, mut offset) = (line, Wrap::Repeat, Vec2::ONE, Vec2::ZERO);
    while let Some((option, after)) = rest.strip_prefix('-').and_then(|option| option.split_once(char::is_whitespace)) {
        let mut values = Vec::new();
        rest = after.trim_start();
        while let Some((word, after)) = rest.split_once(char::is_whitespace)
            && (values.is_empty() || matches!(option, "s" | "o" | "t" | "mm") && word.parse::<f32>().is_ok())
        {
            values.push(word);
            rest = after.trim_start();
        }
        let pair = |default| {
            Vec2::from([0, 1].map(|axis| values.get(axis).and_then(|word| word.parse().ok()).unwrap_or(default)))
        };
        match option {
            "s" => scale = pair(1.0),
            "o" => offset = pair(0.0),
            "clamp" if values == ["on"] => wrap = Wrap::Clamp,
            _ => {}
        }
    }
    (!rest.is_empty()).then(|| Map { path: find(rest), wrap, scale, offset })
}
