// Completes `volume/sampling.wgsl` and `volume/march.wgsl` for a shader that reads one volume.

fn voxel_texel(at: vec3f) -> vec4f {
    return textureSampleLevel(voxels, voxel_sampler, at, 0.0);
}

fn transfer_texel(at: vec2f) -> vec4f {
    return textureSampleLevel(transfer, nearest_sampler, at, 0.0);
}

fn brick_texel(at: vec3f) -> vec4f {
    return textureSampleLevel(bricks, nearest_sampler, at, 0.0);
}
