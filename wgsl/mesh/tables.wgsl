// A mesh in clusters, for compute shaders. Each table is a texture, filled row by row.

@group(0) @binding(20) var triangles: texture_2d<u32>;
// Each cluster's centre, and then half its size.
@group(0) @binding(21) var boxes: texture_2d<f32>;
@group(0) @binding(22) var positions: texture_2d<f32>;
@group(0) @binding(23) var nearest_sampler: sampler;

const CLUSTER_SIZE = 128u;
const TABLE_WIDTH = 4096u;

fn table_place(index: u32) -> vec2u {
    return vec2u(index & (TABLE_WIDTH - 1u), index >> 12u);
}

// Returns the size of a texel in the per-vertex tables, for `vertex_entry`.
fn vertex_scale() -> vec2f {
    return 1.0 / vec2f(textureDimensions(positions));
}

// On Mesa, a nearest sample takes half the time of `textureLoad`.
fn vertex_entry(table: texture_2d<f32>, scale: vec2f, vertex: u32) -> vec4f {
    return textureSampleLevel(table, nearest_sampler, (vec2f(vec2i(table_place(vertex))) + 0.5) * scale, 0.0);
}

// A column for each of a triangle's corners.
fn corner_entries(table: texture_2d<f32>, scale: vec2f, corners: vec3u) -> mat3x4f {
    return mat3x4f(
        vertex_entry(table, scale, corners.x), vertex_entry(table, scale, corners.y),
        vertex_entry(table, scale, corners.z)
    );
}

fn corners_of(triangle: u32) -> vec3u {
    return textureLoad(triangles, table_place(triangle), 0).xyz;
}

struct ClusterBox {
    center: vec3f,
    half: vec3f,
}

fn box_of(cluster: u32) -> ClusterBox {
    let center = textureLoad(boxes, table_place(2u * cluster), 0).xyz;
    // The box is grown a little, to allow for rounding.
    return ClusterBox(center, textureLoad(boxes, table_place(2u * cluster + 1u), 0).xyz * 1.001 + abs(center) * 1e-6);
}
