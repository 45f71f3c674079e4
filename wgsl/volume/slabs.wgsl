// A slab is a few consecutive slices, drawn as one. The picture is divided into tiles, and each two rows of tiles have
// a fixed number of rectangles in each slab, which keeps the slabs in order from back to front.

struct Slabs {
    // The first tile's corner and a tile's edge, in pixels.
    low: vec2f,
    tile: f32,
    // The depth, in steps, at which the nearest slab starts.
    first: f32,
    columns: u32,
    rows: u32,
    count: u32,
    // The least optical depth of a step through dense bricks; 0 turns occlusion culling off.
    density: f32,
}

@group(0) @binding(12) var<uniform> slabs: Slabs;

// With the sample that starts them, 15 steps take exactly four rounds of four samples.
const SLAB_STEPS = 15.0;
const RECTANGLES = 3u;
