//! A frame's intermediate results, read back from the GPU.

use glam::{DVec3, UVec2, Vec3};
use image::RgbaImage;

use super::image_of;
use super::record::FrameOutputs;
use crate::graph::{FrameResults, Graph, Readback};
use crate::passes::lines::SegmentReadback;
use crate::passes::mirror::{CORNERS, Particle, unfold};
use crate::passes::volume::{Polygon, Slices};

/// What a frame's passes made, in world space. A field is empty or `None` if the frame has no such content.
#[derive(Clone, Debug, Default)]
pub struct Dump {
    /// The mirror's cubemap, in the order of [`CUBE_FACES`](crate::data::CUBE_FACES).
    pub cube_faces: Vec<RgbaImage>,
    /// The segments of the welded meshes' smooth contours: first the mirror's, face by face, and then the main view's.
    pub contours: Option<Vec<[DVec3; 2]>>,
    /// The main view's slice polygons, each volume's in drawing order.
    pub slices: Option<Vec<Vec<DVec3>>>,
    /// The fireflies whose delay has passed.
    pub fireflies: Option<Vec<Firefly>>,
    /// The render graph, in Graphviz's DOT language.
    pub graph: String,
}

/// A firefly in flight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Firefly {
    /// Its number, from 0. It follows curve `id` mod 5.
    pub id: u32,
    /// How far along the curve it is, from 0 to 1.
    pub t: f32,
    /// Its position in the world.
    pub position: DVec3,
}

pub(super) struct Readbacks {
    anchor: DVec3,
    graph: String,
    cube_faces: Vec<(Readback, UVec2)>,
    contours: Vec<SegmentReadback>,
    slices: Vec<(Readback, Slices)>,
    fireflies: Option<Vec<Readback>>,
}

impl Readbacks {
    pub fn request(graph: &mut Graph, frame: &FrameOutputs) -> Self {
        graph.download_texture(frame.target);
        let dot = graph.dot();
        let cube = frame.mirror.as_ref().filter(|(views, _)| views.views.len() > 1);
        let faces = cube.map_or(vec![], |(views, cubemap)| unfold(graph, views, *cubemap));
        Self {
            contours: frame.contours().map(|contours| contours.list.download(graph)).collect(),
            cube_faces: faces.into_iter().map(|face| (graph.download_texture(face), face.shape.size)).collect(),
            slices: frame.main.slices.iter().map(|slices| (graph.download_buffer(slices.polygons), *slices)).collect(),
            fireflies: (frame.fireflies.as_ref())
                .map(|batches| batches.iter().map(|batch| graph.download_buffer(batch.particles)).collect()),
            anchor: frame.anchor,
            graph: dot,
        }
    }

    pub fn collect(self, mut results: FrameResults) -> Dump {
        let world = |position: Vec3| position.as_dvec3() + self.anchor;
        let mut dump = Dump { graph: self.graph, ..Dump::default() };
        dump.cube_faces =
            self.cube_faces.into_iter().map(|(readback, size)| image_of(size, results.take(readback))).collect();
        for readback in self.contours {
            let segments = readback.collect(&mut results).0;
            dump.contours.get_or_insert_default().extend(segments.iter().map(|s| [s.start, s.end].map(world)));
        }
        for (readback, slices) in self.slices {
            let place = |corner: &glam::Vec4| {
                slices.world_from_box.transform_point3(corner.truncate().as_dvec3()) + self.anchor
            };
            let polygons = results.take_as::<Polygon>(readback);
            let corners =
                polygons[..slices.planes.count as usize].iter().map(|p| &p.corners[..p.corners[0].w as usize]);
            dump.slices
                .get_or_insert_default()
                .extend(corners.filter(|c| !c.is_empty()).map(|c| c.iter().map(place).collect()));
        }
        dump.fireflies = self.fireflies.map(|readbacks| {
            let particles = readbacks
                .into_iter()
                .flat_map(|readback| results.take_as::<Particle>(readback))
                .step_by(CORNERS as usize);
            let live = (0..).zip(particles).filter(|(_, particle)| particle.t >= 0.0);
            live.map(|(id, particle)| Firefly { id, t: particle.t, position: world(particle.position) }).collect()
        });
        dump
    }
}
