// A mesh, for shaders that fetch its vertices themselves. Arrays of vec3 would be padded, so these are flat.

@group(0) @binding(4) var<storage> positions: array<f32>;
@group(0) @binding(5) var<storage> normals: array<f32>;
@group(0) @binding(6) var<storage> indices: array<u32>;

fn position_of(vertex: u32) -> vec3f {
    return vec3f(positions[3u * vertex], positions[3u * vertex + 1u], positions[3u * vertex + 2u]);
}

fn normal_of(vertex: u32) -> vec3f {
    return vec3f(normals[3u * vertex], normals[3u * vertex + 1u], normals[3u * vertex + 2u]);
}

fn corners_of(triangle: u32) -> vec3u {
    return vec3u(indices[3u * triangle], indices[3u * triangle + 1u], indices[3u * triangle + 2u]);
}
