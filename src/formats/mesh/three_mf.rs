//! 3MF: the objects of the build, in millimetres, with their components and colours.
//!
//! Written here because the `threemf` crate reads neither colours nor the objects that slicers put in further files.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::geometry::{CountedPart, Geometry, MAX_PARTS, NO_COLOR, check_finite, model_of_parts, renumber};
use crate::data::{Mesh, Model, Part, select};
use crate::formats::io::{Element, Input, file, millimetres_in, xml, zip};
use crate::formats::{Parsed, Remarks, not_read};

/// How deep components may be nested. An object that holds itself would go on for ever.
const MAX_DEPTH: usize = 64;
/// Where PrusaSlicer says which runs of an object's triangles are modifiers, support blockers and the like.
const PRUSA_CONFIG: &str = "metadata/slic3r_pe_model.config";

/// An item of the build, or a component of an object.
struct Reference {
    /// The index of the archive's file that has the object.
    file: usize,
    object: u32,
    transform: DAffine3,
}

/// One model file.
#[derive(Default)]
struct Document {
    millimetres: f64,
    /// Each object has a mesh, or components, or neither.
    objects: FxHashMap<u32, (Option<CountedPart>, Vec<Reference>)>,
    items: Vec<Reference>,
    left_out: BTreeSet<String>,
}

pub fn parse(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Model> {
    let entries = zip::entries(Input::Memory(bytes))?;
    let files = entries.iter().zip(0..).map(|(entry, index)| (entry.name.to_lowercase(), index)).collect();
    let mut package = Package { bytes, entries, files, modifiers: FxHashMap::default() };
    if let Some(&file) = package.files.get(PRUSA_CONFIG) {
        package.modifiers = package.read(file, modifiers)?;
    }
    let root = package.root()?;
    let mut documents = FxHashMap::from_iter([(root, package.document(root)?)]);
    // Only the root may name objects in other files.
    let references = documents[&root].objects.values().flat_map(|object| &object.1).chain(&documents[&root].items);
    let others: BTreeSet<_> = references.map(|reference| reference.file).filter(|&file| file != root).collect();
    for (file, document) in others.into_par_iter().map(|file| (file, package.document(file))).collect::<Vec<_>>() {
        documents.insert(file, document?);
    }
    remarks.extend(not_read(BTreeSet::from_iter(documents.values().flat_map(|document| &document.left_out))));

    if documents[&root].items.is_empty() {
        return Err("its `build` has no `item`, so it places no object".into());
    }
    let scale = DAffine3::from_scale(DVec3::splat(documents[&root].millimetres));
    let mut pending: Vec<_> = documents[&root].items.iter().rev().map(|item| (item, scale, 0)).collect();
    let (mut parts, mut visited, mut triangles) = (Vec::new(), 0, 0);
    while let Some((reference, parent, depth)) = pending.pop() {
        let object = documents.get(&reference.file).and_then(|document| document.objects.get(&reference.object));
        let (mesh, components) =
            object.ok_or_else(|| format!("it uses object {}, which it does not hold", reference.object))?;
        let placement = parent * reference.transform;
        if let Some((part, vertices)) = mesh {
            parts.push((Part { model_from_mesh: placement * part.model_from_mesh, ..part.clone() }, *vertices));
            triangles += part.mesh.triangles().len();
        }
        visited += components.len();
        if depth > MAX_DEPTH {
            return Err(format!("object {} holds itself, or is nested more than {MAX_DEPTH} deep", reference.object));
        }
        if visited + parts.len() > MAX_PARTS || triangles > Mesh::MAX_ELEMENTS {
            let limit = Mesh::MAX_ELEMENTS;
            return Err(format!("its build is past the limit of {limit} triangles, in {MAX_PARTS} parts"));
        }
        pending.extend(components.iter().rev().map(|component| (component, placement, depth + 1)));
    }
    model_of_parts(parts)
}

struct Package<'a> {
    bytes: &'a [u8],
    entries: Vec<zip::Entry>,
    /// The index of each entry, by its name in lower case.
    files: FxHashMap<String, usize>,
    modifiers: Modifiers,
}

/// The triangles of each object that only steer the slicer, and are not printed.
type Modifiers = FxHashMap<u32, Vec<RangeInclusive<usize>>>;

fn modifiers(config: &str) -> Parsed<Modifiers> {
    let (mut modifiers, mut object, mut triangles) = (Modifiers::default(), 0, 0..=0);
    for element in xml::elements(config) {
        let element = element?;
        match element.name {
            "object" => object = element.required("id")?,
            "volume" => triangles = element.required("firstid")?..=element.required("lastid")?,
            "metadata" if element.get("key") == Some("volume_type") && element.get("value") != Some("ModelPart") => {
                modifiers.entry(object).or_default().push(triangles.clone());
            }
            _ => {}
        }
    }
    modifiers.values_mut().for_each(|ranges| ranges.sort_by_key(|range| *range.start()));
    Ok(modifiers)
}

impl Package<'_> {
    fn find(&self, name: &str) -> Parsed<usize> {
        let name = name.trim_start_matches('/');
        let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
        let found = [name, &decoded].into_iter().find_map(|name| self.files.get(&name.to_lowercase()));
        found.copied().ok_or_else(|| format!("this is not a whole 3MF file: it lacks {}", name.escape_debug()))
    }

    /// Runs `parse` on the text of one file. An error starts with that file's name.
    fn read<T>(&self, file: usize, parse: impl FnOnce(&str) -> Parsed<T>) -> Parsed<T> {
        let entry = &self.entries[file];
        let parsed = entry.read(Input::Memory(self.bytes)).and_then(|bytes| parse(&file::decode(&bytes)));
        parsed.map_err(|cause| format!("{}: {cause}", entry.name))
    }

    /// The model file that holds the build.
    fn root(&self) -> Parsed<usize> {
        self.read(self.find("_rels/.rels")?, |text| {
            let is_model = |element: &Element| element.get("Type").is_some_and(|kind| kind.ends_with("/3dmodel"));
            let relation = xml::elements(text).flatten().find(is_model).ok_or("it names no 3D model")?;
            self.find(relation.get("Target").unwrap_or_default())
        })
    }

    fn document(&self, file: usize) -> Parsed<Document> {
        self.read(file, |text| {
            let (mut document, mut object) = (Document { millimetres: 1.0, ..Document::default() }, None::<Object>);
            let (mut groups, mut group) = (ColorGroups::default(), 0);
            for element in xml::elements(text) {
                let element = element?;
                if let Some(finished) = object.take_if(|object| element.depth <= object.depth) {
                    finished.add_to(&mut document)?;
                }
                match (element.name, &mut object) {
                    ("vertex", Some(object)) => object.positions.push(DVec3::new(
                        element.required("x")?,
                        element.required("y")?,
                        element.required("z")?,
                    )),
                    ("triangle", Some(object)) => object.add_triangle(&element, &groups)?,
                    ("component", Some(object)) => object.components.push(self.reference(&element, file)?),
                    ("object", None) => object = Some(Object::new(&element, &self.modifiers)?),
                    ("item", None) => document.items.push(self.reference(&element, file)?),
                    ("basematerials" | "colorgroup", None) => group = element.required("id")?,
                    ("base", None) => groups.entry(group).or_default().push(color(&element, "displaycolor")?),
                    ("color", None) => groups.entry(group).or_default().push(color(&element, "color")?),
                    ("model", None) => {
                        let unit = millimetres_in(element.get("unit").unwrap_or("millimeter"));
                        document.millimetres = unit.ok_or_else(|| element.wrong("unit"))?;
                    }
                    (
                        "texture2dgroup" | "multiproperties" | "compositematerials" | "beamlattice" | "slicestack"
                        | "displacementmesh" | "booleanshape" | "levelset",
                        _,
                    ) => {
                        document.left_out.insert(element.name.into());
                    }
                    _ => {}
                }
            }
            if let Some(last) = object {
                last.add_to(&mut document)?;
            }
            Ok(document)
        })
    }

    fn reference(&self, element: &Element, own_file: usize) -> Parsed<Reference> {
        let file = element.get("path").map_or(Ok(own_file), |name| self.find(name))?;
        let object = element.required("objectid")?;
        let transform = element.numbers("transform")?.map(|numbers| DAffine3::from_cols_array(&numbers));
        Ok(Reference { file, object, transform: transform.unwrap_or_default() })
    }
}

/// The colours of each colour group, by the group's `id`.
type ColorGroups = FxHashMap<u32, Vec<[u8; 4]>>;

/// Parses an attribute of the form `#RRGGBB` or `#RRGGBBAA`.
fn color(element: &Element, attribute: &str) -> Parsed<[u8; 4]> {
    let digits = element
        .get(attribute)
        .and_then(|text| text.trim().strip_prefix('#'))
        .filter(|digits| matches!(digits.len(), 6 | 8));
    let number = digits.and_then(|digits| u32::from_str_radix(&format!("{digits:F<8}"), 16).ok());
    number.map(u32::to_be_bytes).ok_or_else(|| element.wrong(attribute))
}

/// An object that is being read.
#[derive(Default)]
struct Object<'a> {
    id: u32,
    depth: usize,
    /// Slicers keep modifiers and support blockers in objects of the type `other`, which are not built.
    is_built: bool,
    /// The ranges of triangles to leave out, in rising order. `listed` counts the file's triangles so far.
    modifiers: &'a [RangeInclusive<usize>],
    listed: usize,
    /// The default colour group for the object's triangles. `color_index` is the default colour in that group.
    group: Option<u32>,
    color_index: Option<usize>,
    positions: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    /// The colours of each triangle's corners, up to the last coloured triangle.
    colors: Vec<[[u8; 4]; 3]>,
    components: Vec<Reference>,
}

impl<'a> Object<'a> {
    fn new(element: &Element, modifiers: &'a Modifiers) -> Parsed<Self> {
        let id = element.required("id")?;
        Ok(Self {
            id,
            modifiers: modifiers.get(&id).map_or(&[], Vec::as_slice),
            depth: element.depth,
            is_built: element.get("type") != Some("other"),
            group: element.number("pid"),
            color_index: element.number("pindex"),
            ..Self::default()
        })
    }

    fn add_triangle(&mut self, element: &Element, groups: &ColorGroups) -> Parsed<()> {
        let number = self.listed;
        self.listed += 1;
        let started = self.modifiers.partition_point(|range| *range.start() <= number);
        if self.modifiers[..started].last().is_some_and(|range| range.contains(&number)) {
            return Ok(());
        }
        let corner = |name| match element.number::<u32>(name) {
            Some(index) if (index as usize) < self.positions.len() => Ok(index),
            _ => Err(element.wrong(name)),
        };
        let corners = [corner("v1")?, corner("v2")?, corner("v3")?];
        let (group, first) = match element.number("p1") {
            Some(first) => (element.number("pid").or(self.group), Some(first)),
            None => (self.group, self.color_index),
        };
        if let (Some(colors), Some(first)) = (group.and_then(|group| groups.get(&group)), first) {
            let color =
                |name| colors.get(element.number(name).unwrap_or(first)).copied().ok_or_else(|| element.wrong(name));
            self.colors.resize(self.triangles.len(), [NO_COLOR; 3]);
            self.colors.push([color("p1")?, color("p2")?, color("p3")?]);
        }
        self.triangles.push(corners);
        Ok(())
    }

    fn add_to(mut self, document: &mut Document) -> Parsed<()> {
        let (id, components) = (self.id, std::mem::take(&mut self.components));
        if !self.is_built {
            document.left_out.insert("object type=\"other\"".into());
        }
        if self.triangles.len() < self.listed {
            document.left_out.insert("PrusaSlicer's modifiers".into());
            self.positions = select(&self.positions, &renumber(self.triangles.as_flattened_mut()));
        }
        let mesh = (self.is_built && !self.triangles.is_empty()).then(|| self.into_part()).transpose();
        if document.objects.contains_key(&id) {
            return Err(format!("two objects have the `id` {id}"));
        }
        document.objects.insert(id, (mesh.map_err(|cause| format!("object {id}: {cause}"))?, components));
        Ok(())
    }

    fn into_part(self) -> Parsed<CountedPart> {
        let Self { positions, mut triangles, mut colors, .. } = self;
        check_finite(&positions)?;
        let vertices = positions.len();
        let mut geometry = Geometry { positions, ..Geometry::default() };
        let mut part_color = None;
        if let Some(&[first, ..]) = colors.first() {
            colors.resize(triangles.len(), [NO_COLOR; 3]);
            // A part's own colour has no alpha.
            if first[3] == u8::MAX && colors.as_flattened().iter().all(|&color| color == first) {
                part_color = Some(Vec3::new(first[0].into(), first[1].into(), first[2].into()) / 255.0);
            } else if colors.iter().all(|[a, b, c]| a == b && b == c) {
                geometry.face_colors = Some(colors.iter().map(|corners| corners[0]).collect());
            } else {
                let corners = triangles.into_flattened();
                triangles = (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
                geometry.positions = select(&geometry.positions, &corners);
                geometry.colors = Some(colors.into_flattened());
                geometry.file_vertices = Some(corners);
            }
        }
        let part = Geometry { faces: triangles.into(), ..geometry }.into_model()?.parts.swap_remove(0);
        Ok((Part { color: part_color, ..part }, vertices))
    }
}
