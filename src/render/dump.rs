//! A frame's intermediate results, read back from the GPU.

use glam::{DVec3, UVec2, Vec3};
use image::RgbaImage;

use super::frame::Frame;
use super::image_of;
use crate::draw::fireflies::{CORNERS, Particle};
use crate::draw::mirror;
use crate::draw::segment_list::SegmentsTicket;
use crate::draw::volume::polygons::{Polygon, Slices};
use crate::graph::{Finished, Graph, Ticket};

/// What a frame's passes made, in world space. Whatever the frame has none of is empty.
#[derive(Clone, Debug, Default)]
pub struct Dump {
    /// The mirror's cubemap, in the order of [`CUBE_FACES`](crate::data::CUBE_FACES).
    pub cube_faces: Vec<RgbaImage>,
    /// Segments of the welded meshes' smooth contours: those of the mirror, each cube face in turn, then those of the main view.
    pub contours: Option<Vec<[DVec3; 2]>>,
    /// The main view's slice polygons, each volume's in drawing order.
    pub slices: Option<Vec<Vec<DVec3>>>,
    /// The fireflies that have waited out their delay.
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
    /// Where it is.
    pub position: DVec3,
}

pub(super) struct Tickets {
    anchor: DVec3,
    graph: String,
    cube_faces: Vec<(Ticket, UVec2)>,
    contours: Vec<SegmentsTicket>,
    slices: Vec<(Ticket, Slices)>,
    fireflies: Option<Vec<Ticket>>,
}

impl Tickets {
    pub fn request(graph: &mut Graph, frame: &Frame) -> Self {
        graph.download_texture(frame.target);
        let dot = graph.dot();
        let cube = frame.mirror.as_ref().filter(|image| image.views.views.len() > 1);
        let faces = cube.map_or(vec![], |cube| mirror::unfold(graph, &cube.views, cube.texture));
        Self {
            contours: frame.contours().map(|contours| contours.list.download(graph)).collect(),
            cube_faces: faces.into_iter().map(|face| (graph.download_texture(face), face.shape.size)).collect(),
            slices: frame.main.slices.iter().map(|slices| (graph.download_buffer(slices.polygons), *slices)).collect(),
            fireflies: (frame.fireflies.as_ref())
                .map(|flocks| flocks.iter().map(|flock| graph.download_buffer(flock.particles)).collect()),
            anchor: frame.anchor,
            graph: dot,
        }
    }

    pub fn redeem(self, mut finished: Finished) -> Dump {
        let world = |position: Vec3| position.as_dvec3() + self.anchor;
        let mut dump = Dump { graph: self.graph, ..Dump::default() };
        dump.cube_faces =
            self.cube_faces.into_iter().map(|(ticket, size)| image_of(size, finished.take(ticket))).collect();
        for ticket in self.contours {
            let segments = ticket.redeem(&mut finished).0;
            dump.contours.get_or_insert_default().extend(segments.iter().map(|s| [s.start, s.end].map(world)));
        }
        for (ticket, slices) in self.slices {
            let place = |corner: &glam::Vec4| {
                slices.world_from_box.transform_point3(corner.truncate().as_dvec3()) + self.anchor
            };
            let polygons = finished.take_as::<Polygon>(ticket);
            let corners =
                polygons[..slices.planes.count as usize].iter().map(|p| &p.corners[..p.corners[0].w as usize]);
            dump.slices
                .get_or_insert_default()
                .extend(corners.filter(|c| !c.is_empty()).map(|c| c.iter().map(place).collect()));
        }
        dump.fireflies = self.fireflies.map(|tickets| {
            let particles =
                tickets.into_iter().flat_map(|ticket| finished.take_as::<Particle>(ticket)).step_by(CORNERS as usize);
            let live = (0..).zip(particles).filter(|(_, particle)| particle.t >= 0.0);
            live.map(|(id, particle)| Firefly { id, t: particle.t, position: world(particle.position) }).collect()
        });
        dump
    }
}
