// The two passes of the ray engine. One thread for each tile of pixels finds where the tile's rays first and last come
// near anything visible. Then, for the tiles where they do, a thread follows each pixel's ray from front to back.

struct BandUniforms {
    // The band's rectangle of pixels.
    low: vec2u,
    high: vec2u,
    tiles: vec2u,
    // The depths, in steps, between which anything is visible.
    depths: vec2f,
    // Rows of tiles are listed this far apart. A software driver gives each core a block of the list, and this spreads
    // the busy part of the picture over them all.
    stride: u32,
    // The colour is premultiplied. With this as the first field, Mesa 22's Vulkan driver crashes while inlining
    // uniforms.
    background: vec4f,
}

@group(0) @binding(10) var<uniform> band: BandUniforms;
@group(0) @binding(11) var depth: texture_2d<f32>;
@group(0) @binding(12) var picture: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(13) var<storage, read_write> groups: array<atomic<u32>, 3>;
// A tile's column and row, and then its first and last depth: sixteen bits each.
@group(0) @binding(14) var<storage, read_write> tiles: array<vec2u>;

override AMONG_SURFACES = false;

const TILE = 8u;
const NO_DEPTHS = vec2f(1e6, 0.0);

// Empty-space skipping for a tile's whole beam: returns the depth that it reaches from `first` towards `last`.
fn skip_along_beam(ray: Ray, first: f32, last: f32) -> f32 {
    let direction = sign(last - first);
    let width = beam_width(max(first, last), f32(TILE)) * volume.brick_scale;
    let steps_per_brick = 1.0 / abs(ray.step * volume.brick_scale);
    let box = mat2x3f(in_bricks(rays.low), in_bricks(rays.high));
    var depth = first;
    loop {
        let place = in_bricks(ray.origin + ray.step * depth);
        let outside = max(box[0] - place, place - box[1]);
        let radius = max(round(brick_at(place).r * 255.0) - 1.0, max(max(outside.x, outside.y), outside.z));
        let advances = (radius - width) * steps_per_brick;
        let advance = min(min(advances.x, advances.y), advances.z);
        depth += direction * max(advance, 0.0);
        if advance < 0.5 || (last - depth) * direction <= 0.0 {
            break;
        }
    }
    return depth;
}

// Returns the range of depths in which a tile's rays may meet anything visible in the selected volume.
fn depths_in_volume(tile: vec2u) -> vec2f {
    var depths = band.depths;
    if SKIPPING {
        let ray = ray_through(vec2f(band.low + TILE * tile + TILE / 2u));
        depths.x = skip_along_beam(ray, depths.x, depths.y);
        depths.y = skip_along_beam(ray, depths.y, min(depths.x, depths.y - 1.0));
    }
    return select(NO_DEPTHS, depths, depths.x < depths.y);
}

@compute @workgroup_size(GROUP_SIZE)
fn list_tiles(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index == 0u {
        atomicStore(&groups[1], 1u);
        atomicStore(&groups[2], 1u);
    }
    let tile = vec2u(index % band.tiles.x, index / band.tiles.x * band.stride % band.tiles.y);
    let depths = depths_of(tile);
    if index < band.tiles.x * band.tiles.y && depths.x < depths.y {
        // Add a step at each end, for the steps that reach into empty space.
        let ends = vec2u(max(floor(depths) + vec2f(-1.0, 2.0), vec2f(0.0)));
        tiles[atomicAdd(&groups[0], 1u)] = vec2u(tile.x | (tile.y << 16u), ends.x | (ends.y << 16u));
    }
}

fn surface_at(pixel: vec2u) -> f32 {
    if AMONG_SURFACES {
        return textureLoad(depth, pixel * u32(ray_uniforms.depth_scale), 0).r;
    }
    return 0.0;
}

// Returns the part of a pixel's ray that is visible in the selected volume, within its tile's `depths`.
fn ray_of(pixel: vec2u, depths: vec2f) -> Ray {
    var ray = ray_through(vec2f(pixel) + 0.5);
    ray.start = max(ray.start, depths.x);
    ray.end = min(ray.end, depths.y);
    return visible_part(ray, surface_at(pixel));
}

@compute @workgroup_size(TILE * TILE)
fn trace(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let listed = tiles[group.x];
    // Eight consecutive threads take four pixels by two, which stay in step for longer than a row of eight would.
    let in_tile = vec2u((thread & 3u) | ((thread >> 1u) & 4u), ((thread >> 2u) & 1u) | ((thread >> 3u) & 6u));
    // Threads past the band's edge repeat its last pixels.
    let pixel = min(band.low + TILE * vec2u(listed.x & 0xffffu, listed.x >> 16u) + in_tile, band.high - 1u);
    let color = color_at(pixel, vec2f(vec2u(listed.y & 0xffffu, listed.y >> 16u)));
    textureStore(picture, pixel, color + (1.0 - color.a) * band.background);
}
