// A piece of a line, in world space.
struct Segment {
    start: vec3f,
    // The index of the only view that draws the segment.
    view: u32,
    end: vec3f,
    // How far behind a surface the segment may lie and still be seen.
    tolerance: f32,
}

// A segment with this `view` is not drawn.
const NO_VIEW = 6u;

// Whether a surface hides a line is judged this many pixels to each side of its centre.
const PROBE = 0.75;
