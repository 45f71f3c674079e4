// The ray engine: a thread follows each pixel's ray from front to back.

struct Band {
    // Its pixels.
    low: vec2u,
    high: vec2u,
    // Row r of groups draws row r · stride mod rows. A software driver gives each core a block of groups, and this
    // spreads the busy part of the picture over them all.
    rows: u32,
    stride: u32,
}

@group(0) @binding(10) var<uniform> band: Band;
@group(0) @binding(11) var depth: texture_2d<f32>;
@group(0) @binding(12) var picture: texture_storage_2d<rgba8unorm, write>;

override AMONG_SURFACES = false;
override MAXIMUM = false;

@compute @workgroup_size(64)
fn trace(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Eight consecutive threads take four pixels by two, which stay in step for longer than a row of eight would.
    let in_group = vec2u((thread & 3u) | ((thread >> 1u) & 4u), ((thread >> 2u) & 1u) | ((thread >> 3u) & 6u));
    let pixel = band.low + 8u * vec2u(group.x, group.y * band.stride % band.rows) + in_group;
    if any(pixel >= band.high) {
        return;
    }
    var surface = 0.0;
    if AMONG_SURFACES {
        surface = textureLoad(depth, pixel * u32(marching.depth_scale), 0).r;
    }
    let ray = visible_part(ray_through(vec2f(pixel) + 0.5), surface);
    var color: vec4f;
    if MAXIMUM {
        color = project_maximum(ray);
    } else if ISOSURFACE {
        color = find_isosurface(ray);
    } else {
        color = blend(ray);
    }
    textureStore(picture, pixel, color);
}
