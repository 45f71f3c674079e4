// Sampling, classifying and lighting a volume. Values are handled as levels, which run from 0 to 1 over its table.

struct Medium {
    // A position in the box times `brick_scale`, plus `brick_offset`, counts bricks.
    brick_scale: vec3f,
    // The level of the isosurface.
    threshold: f32,
    brick_offset: vec3f,
    // A maximum at this level looks as any greater one would.
    ceiling: f32,
    brick_count: vec3f,
    // What a stored gradient is when there is none.
    gradient_bias: f32,
    // One voxel, in the box.
    voxel: vec3f,
    // Times a stored gradient, gives the difference in level between the voxels on either side.
    gradient_scale: f32,
    // A filtered texel times x, plus y, is its level.
    level_from_texel: vec2f,
    finish: Finish,
}

@group(0) @binding(3) var<uniform> medium: Medium;
@group(0) @binding(4) var voxels: texture_3d<f32>;
@group(0) @binding(5) var voxel_sampler: sampler;
// Running sums, over its cells, of optical depth in w and of colour times that. Row 0 is summed to a quarter of the way
// through each cell, and row 1 to three quarters.
@group(0) @binding(6) var transfer: texture_2d<f32>;
// For each brick: how many bricks away anything visible is; its greatest level; how far anything not dense is.
@group(0) @binding(7) var bricks: texture_3d<f32>;
// On Mesa, a nearest sample takes half the time of `textureLoad`.
@group(0) @binding(8) var nearest_sampler: sampler;

// The last three channels hold the gradient.
override HAS_GRADIENTS = false;
// Some voxels are NaN. They are stored as zero, and the third channel holds 1 for the others.
override HAS_GAPS = false;
override LIT = false;

const LAST_CELL = 4080.0;

struct Sample {
    level: f32,
    // 0 in a gap, and otherwise 1.
    presence: f32,
    // As it is stored.
    gradient: vec3f,
}

fn sample_at(in_box: vec3f) -> Sample {
    let texel = textureSampleLevel(voxels, voxel_sampler, in_box, 0.0);
    // A second channel that is no gradient refines the first.
    var value = select(texel.r + texel.g / 65535.0, texel.r, HAS_GRADIENTS);
    var presence = 1.0;
    if HAS_GAPS {
        value /= max(texel.b, 1e-6);
        presence = step(0.5, texel.b);
    }
    return Sample(value * medium.level_from_texel.x + medium.level_from_texel.y, presence, texel.gba);
}

fn difference_across(in_box: vec3f, offset: vec3f) -> f32 {
    let after = sample_at(in_box + offset);
    let before = sample_at(in_box - offset);
    return (after.level - before.level) * after.presence * before.presence;
}

// The difference in level between the voxels on either side, along each of the volume's axes.
fn gradient_at(in_box: vec3f, stored: vec3f) -> vec3f {
    if HAS_GRADIENTS {
        return (stored - medium.gradient_bias) * medium.gradient_scale;
    }
    return vec3f(
        difference_across(in_box, vec3f(medium.voxel.x, 0.0, 0.0)),
        difference_across(in_box, vec3f(0.0, medium.voxel.y, 0.0)),
        difference_across(in_box, vec3f(0.0, 0.0, medium.voxel.z)),
    );
}

// A place in the table, and the sums up to it.
struct Integral {
    place: f32,
    sums: vec4f,
}

// Consecutive samples take turns at `row`, so two are never at the same place, even within one cell.
fn integral_to(level: f32, row: f32) -> Integral {
    let cell = floor(saturate(level) * LAST_CELL + 0.5);
    let at = vec2f((cell + 0.5) / (LAST_CELL + 1.0), 0.25 + 0.5 * row);
    return Integral(cell + 0.5 * row, textureSampleLevel(transfer, nearest_sampler, at, 0.0));
}

// Pre-integration: the colour and opacity of `path` voxel lengths over which the level runs evenly between two places.
// Where it is constant, the opacity is 1 − (1 − a)^path.
fn classify(start: Integral, end: Integral, path: f32) -> vec4f {
    let sums = abs(end.sums - start.sums);
    return vec4f(sums.rgb / max(sums.w, 1e-30), 1.0 - exp2(-path * sums.w / abs(end.place - start.place)));
}

fn classify_level(level: f32, path: f32) -> vec4f {
    return classify(integral_to(level, 0.0), integral_to(level, 1.0), path);
}

// Weak gradients are mostly noise, so lighting fades out where the level hardly changes.
fn light_sample(color: vec3f, gradient: vec3f, to_eye: vec3f, to_light: vec3f) -> vec3f {
    const WEAK = 0.012;
    let steepness = dot(gradient, gradient);
    let lit = phong(medium.finish, color, views.light_color, unit(gradient), to_eye, to_light);
    return mix(0.8 * color, lit, steepness / (steepness + WEAK * WEAK));
}

fn brick_at(in_bricks: vec3f) -> vec4f {
    return textureSampleLevel(bricks, nearest_sampler, (floor(in_bricks) + 0.5) / medium.brick_count, 0.0);
}
