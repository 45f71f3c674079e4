// Scan conversion in compute, with 32-bit atomics only. Every triangle is converted twice: once to find each pixel's
// nearest depth, and once to find the first triangle that has that depth.

struct Conversion {
    clip_from_mesh: mat4x4f,
    // The pixels to fill.
    low: vec2f,
    high: vec2f,
    triangle_count: u32,
    // Triangle i is known as `first_key - i`, so the first of equals has the greatest key, and 0 is none.
    first_key: u32,
    // Where this view's pixels start in the z-buffer.
    first_pixel: u32,
    // 0 for depths, 1 for keys. One pipeline does both, so that both find the same depths to the bit.
    phase: u32,
    // How many groups share a large triangle.
    bands: u32,
}

struct LargeTriangles {
    count: atomic<u32>,
    triangles: array<u32>,
}

@group(0) @binding(10) var<uniform> conversion: Conversion;
@group(0) @binding(11) var<storage, read_write> depths: array<atomic<u32>>;
@group(0) @binding(12) var<storage, read_write> keys: array<atomic<u32>>;
@group(0) @binding(13) var<storage, read_write> large: LargeTriangles;
@group(0) @binding(14) var<storage, read_write> large_groups: array<u32, 3>;

// One thread converts a triangle up to this many pixels across. A larger one gets a thread for each scan line.
const SMALL = 48.0;
const LARGE_ROW = 32768u;

// A triangle in pixels, after the near plane has cut it to three or four corners.
struct Footprint {
    a: vec2f,
    b: vec2f,
    c: vec2f,
    d: vec2f,
    // The depth at `a`, and its change along x and y.
    depth: f32,
    slope: vec2f,
    // The pixels whose centres it may cover.
    low: vec2f,
    high: vec2f,
}

// Snapped to the hardware's 256 steps a pixel, so that the two rasterisers cover the same centres.
fn project(clip: vec4f) -> vec3f {
    let ndc = clip.xyz / clip.w;
    return vec3f(round(pixel_from_ndc(ndc.xy) * 256.0) / 256.0, ndc.z);
}

fn set_up(triangle: u32) -> Footprint {
    let corners = corners_of(triangle);
    var a = conversion.clip_from_mesh * vec4f(position_of(corners.x), 1.0);
    var b = conversion.clip_from_mesh * vec4f(position_of(corners.y), 1.0);
    var c = conversion.clip_from_mesh * vec4f(position_of(corners.z), 1.0);
    // Turn the corners until `a` is inside the near plane and, if any is outside, `c` is.
    for (var turn = 0; turn < 2; turn++) {
        if inside_near(a) < 0.0 || (inside_near(c) >= 0.0 && inside_near(b) < 0.0) {
            let first = a;
            a = b;
            b = c;
            c = first;
        }
    }
    var d = c;
    if inside_near(c) < 0.0 {
        d = cut_at_near(a, c);
        if inside_near(b) < 0.0 {
            b = cut_at_near(a, b);
            c = d;
        } else {
            c = cut_at_near(b, c);
        }
    }
    let pa = project(a);
    let pb = project(b);
    let pc = project(c);
    let pd = project(d);
    // The diagonals span the polygon's plane even when two neighbouring corners coincide.
    let normal = cross(pc - pa, pd - pb);
    let low = max(ceil(min(min(pa.xy, pb.xy), min(pc.xy, pd.xy)) - 0.5), conversion.low);
    let high = min(ceil(max(max(pa.xy, pb.xy), max(pc.xy, pd.xy)) - 0.5), conversion.high);
    let is_seen = inside_near(a) >= 0.0 && normal.z != 0.0;
    return Footprint(pa.xy, pb.xy, pc.xy, pd.xy, pa.z, -normal.xy / normal.z, low, select(low, high, is_seen));
}

// Widens a span to where an edge crosses the scan line. The edge is always taken from top to bottom, so that the two
// triangles that share it find the same crossing, and leave no crack.
fn widen(span: vec2f, p: vec2f, q: vec2f, y: f32) -> vec2f {
    let top = select(q, p, p.y < q.y);
    let bottom = select(p, q, p.y < q.y);
    let x = top.x + (y - top.y) * (bottom.x - top.x) / (bottom.y - top.y);
    return select(span, vec2f(min(span.x, x), max(span.y, x)), top.y <= y && y < bottom.y);
}

// None in phase 0. Branches test this and not the phase itself, or Mesa 22 would recompile for every dispatch.
fn key_of(triangle: u32) -> u32 {
    return conversion.phase * (conversion.first_key - triangle);
}

fn convert(triangle: u32, polygon: Footprint, first_row: f32, row_step: f32) {
    let key = key_of(triangle);
    for (var row = polygon.low.y + first_row; row < polygon.high.y; row += row_step) {
        let y = row + 0.5;
        var span = widen(vec2f(1e30, -1e30), polygon.a, polygon.b, y);
        span = widen(widen(widen(span, polygon.b, polygon.c, y), polygon.c, polygon.d, y), polygon.d, polygon.a, y);
        let end = min(ceil(span.y - 0.5), polygon.high.x);
        let row_start = conversion.first_pixel + u32(row) * u32(views.size.x);
        for (var column = max(ceil(span.x - 0.5), polygon.low.x); column < end; column += 1.0) {
            // Positive floats order as their bits do.
            let depth = bitcast<u32>(clamp(polygon.depth + dot(polygon.slope, vec2f(column + 0.5, y) - polygon.a), 1e-30, 1.0));
            let pixel = row_start + u32(column);
            if key == 0u {
                atomicMax(&depths[pixel], depth);
            } else if atomicLoad(&depths[pixel]) == depth {
                atomicMax(&keys[pixel], key);
            }
        }
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn convert_small(@builtin(global_invocation_id) id: vec3u) {
    let triangle = thread_index(id);
    if triangle >= conversion.triangle_count {
        return;
    }
    let polygon = set_up(triangle);
    if any(polygon.high <= polygon.low) {
        return;
    }
    if all(polygon.high - polygon.low <= vec2f(SMALL)) {
        convert(triangle, polygon, 0.0, 1.0);
    } else if key_of(triangle) == 0u {
        large.triangles[atomicAdd(&large.count, 1u)] = triangle;
    }
}

@compute @workgroup_size(1)
fn count_large() {
    let count = atomicLoad(&large.count);
    large_groups = array(conversion.bands, min(count, LARGE_ROW), (count + LARGE_ROW - 1u) / LARGE_ROW);
}

@compute @workgroup_size(GROUP_SIZE)
fn convert_large(@builtin(global_invocation_id) id: vec3u) {
    let entry = id.y + id.z * LARGE_ROW;
    if entry < atomicLoad(&large.count) {
        let triangle = large.triangles[entry];
        convert(triangle, set_up(triangle), f32(id.x), f32(conversion.bands * GROUP_SIZE));
    }
}
