// Lists the clusters to rasterise. It culls those that are out of view, are clipped away, cover no pixel's centre, or
// are occluded according to the hierarchical z-buffer.

struct Stage {
    // A cluster's stage is the dot product of this plane with its centre, rounded down. Near stages come first.
    share: vec4f,
    number: f32,
    // The range of stages that this mesh spans.
    first: f32,
    last: f32,
}

@group(0) @binding(12) var<uniform> stage: Stage;
@group(0) @binding(13) var<storage, read_write> clusters: WorkList;
// The hierarchical z-buffer: the farthest depth in each tile.
@group(0) @binding(14) var<storage, read_write> tile_depths: array<f32>;

override CULLING = true;

const TILE = 8.0;
// A cluster that spans more tiles than this is drawn without an occlusion test.
const MOST_TILES = 256.0;

fn tile_index(tile: vec2f) -> u32 {
    return u32(tile.y) * u32(conversion.extent.x / TILE) + u32(tile.x);
}

@compute @workgroup_size(8, 8)
fn measure_tiles(@builtin(global_invocation_id) id: vec3u) {
    let low = vec2f(id.xy) * TILE;
    if any(low >= conversion.extent) {
        return;
    }
    let scale = 1.0 / vec2f(textureDimensions(z_copy));
    var farthest = 0xffffffffu;
    var square = 0u;
    loop {
        let corner = low + vec2f(vec2u(square & 3u, square >> 2u)) * 2.0 + 1.0;
        let depths = textureGather(1, z_copy, nearest_sampler, corner * scale);
        farthest = min(farthest, min(min(depths.x, depths.y), min(depths.z, depths.w)));
        square++;
        if square == 16u || farthest == 0u {
            break;
        }
    }
    tile_depths[tile_index(vec2f(id.xy))] = bitcast<f32>(farthest);
}

fn is_hidden(low: vec2f, high: vec2f, nearest: f32) -> bool {
    let first = floor((low - conversion.origin) / TILE);
    let size = floor((high - 1.0 - conversion.origin) / TILE) - first + 1.0;
    var hidden = size.x * size.y <= MOST_TILES;
    for (var i = 0.5; hidden && i < size.x * size.y; i += 1.0) {
        let row = floor(i / size.x);
        hidden = tile_depths[tile_index(first + vec2f(floor(i - row * size.x), row))] > nearest;
    }
    return hidden;
}

fn is_worth_converting(box: ClusterBox) -> bool {
    let center = conversion.clip_from_mesh * vec4f(box.center, 1.0);
    let axes = mat3x4f(
        conversion.clip_from_mesh[0] * box.half.x, conversion.clip_from_mesh[1] * box.half.y,
        conversion.clip_from_mesh[2] * box.half.z
    );
    var is_clipped = false;
    for (var i = 0u; i < CLIP_PLANES; i++) {
        is_clipped |= dot(clips.planes[i], center) > dot(abs(clips.planes[i] * axes), vec3f(1.0));
    }
    var least = vec3f(1e30);
    var greatest = vec3f(-1e30);
    // How far inside the near plane, and inside each side, the corners reach.
    var near_reach = vec2f(1e30, -1e30);
    var side_reach = vec4f(-1e30);
    for (var corner = 0u; corner < 8u; corner++) {
        let clip = center + axes * (vec3f((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) * 2.0 - 1.0);
        let place = vec3f((clip.xy / clip.w * vec2f(1.0, -1.0) + 1.0) * conversion.half_size, clip.z / clip.w);
        least = min(least, place);
        greatest = max(greatest, place);
        near_reach = vec2f(min(near_reach.x, clip.w - clip.z), max(near_reach.y, clip.w - clip.z));
        side_reach = max(side_reach, clip.w + vec4f(clip.xy, -clip.xy));
    }
    if near_reach.x <= 0.0 {
        return !is_clipped && near_reach.y >= 0.0 && all(side_reach >= vec4f(0.0));
    }
    // Snapping in `project` can move a triangle's corners a little.
    let margin = 0.02 + select(0.0, MIN_DOT_RADIUS, DOTS);
    let low = max(ceil(least.xy - 0.5 - margin), conversion.low);
    let high = min(ceil(greatest.xy - 0.5 + margin), conversion.high);
    return !is_clipped && all(low < high) && !is_hidden(low, max(high, low + 1.0), greatest.z * 1.00001);
}

@compute @workgroup_size(GROUP_SIZE)
fn list_clusters(@builtin(global_invocation_id) id: vec3u) {
    let cluster = thread_index(id);
    if cluster >= conversion.cluster_count {
        return;
    }
    let box = box_of(cluster);
    let share = dot(stage.share, vec4f(box.center, 1.0));
    if floor(clamp(share, stage.first, stage.last)) == stage.number && (!CULLING || is_worth_converting(box)) {
        clusters.items[atomicAdd(&clusters.count, 1u)] = cluster;
    }
}
