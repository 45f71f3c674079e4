// Sampling and classifying a volume.

struct Medium {
    // A filtered texel times x, plus y, is its entry in the transfer table.
    entry_from_texel: vec2f,
    last_entry: f32,
}

@group(0) @binding(3) var<uniform> medium: Medium;
@group(0) @binding(4) var voxels: texture_3d<f32>;
@group(0) @binding(5) var voxel_sampler: sampler;
// Colour, and in w the base 2 logarithm of the light that passes through one voxel length.
@group(0) @binding(6) var transfer: texture_2d<f32>;

// A second channel, where there is one, refines the first.
fn texel_at(in_box: vec3f) -> f32 {
    return dot(textureSampleLevel(voxels, voxel_sampler, in_box, 0.0).rg, vec2f(1.0, 1.0 / 65535.0));
}

// Premultiplied colour and opacity of a sample that stands for `path` voxel lengths: 1 − (1 − a)^path.
fn classify(texel: f32, path: f32) -> vec4f {
    let entry = clamp(texel * medium.entry_from_texel.x + medium.entry_from_texel.y, 0.0, medium.last_entry);
    let matter = textureLoad(transfer, vec2i(i32(entry), 0), 0);
    return vec4f(matter.rgb, 1.0) * (1.0 - exp2(matter.w * path));
}
