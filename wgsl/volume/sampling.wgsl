// Sampling, classifying and lighting a volume. Values are handled as levels, which run from 0 to 1 over its transfer
// table. `volume/one_volume.wgsl` or `volume/ray_mixing.wgsl` completes it with the functions that read the textures.

struct VolumeUniforms {
    // A position in the box times `brick_scale`, plus `brick_offset`, counts bricks.
    brick_scale: vec3f,
    // The level of the isosurface.
    threshold: f32,
    brick_offset: vec3f,
    // A MIP looks the same at this level as at any greater one.
    ceiling: f32,
    // The size of a texel of `bricks`, in texture coordinates.
    brick: vec3f,
    // The stored value of a zero gradient.
    gradient_bias: f32,
    // The size of a voxel, in the box's coordinates.
    voxel: vec3f,
    // Converts a stored gradient to the difference in level between the voxels on either side.
    gradient_scale: f32,
    size: vec3f,
    // A filtered texel times x, plus y, is its level.
    level_from_texel: vec2f,
    // The levels between which the table's sums hold. They reach past an end that is transparent.
    summed_levels: vec2f,
}

@group(0) @binding(3) var<uniform> volume_uniforms: VolumeUniforms;
@group(0) @binding(4) var voxels: texture_3d<f32>;
@group(0) @binding(5) var voxel_sampler: sampler;
// The pre-integration table: running sums of optical depth in w, and of colour × optical depth in rgb. Row 0 is summed
// to a quarter of the way through each cell, and row 1 to three quarters.
@group(0) @binding(6) var transfer: texture_2d<f32>;
// The distance map. For each brick, r is the distance in bricks to anything visible, and b (for slabs) to anything not
// dense. For a MIP, g is the brick's greatest level, and a the greatest in it and its neighbours.
@group(0) @binding(7) var bricks: texture_3d<f32>;
// On Mesa, a nearest sample takes half the time of `textureLoad`.
@group(0) @binding(8) var nearest_sampler: sampler;

// Copies of the uniforms, made by `load_uniforms`. Mesa reads a uniform afresh at every use, which in a loop costs more
// than the lighting does.
var<private> volume: VolumeUniforms;
var<private> light_color: vec3f;

// How a volume is stored and drawn: the bits below, set by `BoundVolume::flags`. The copy still folds to a constant.
override FLAGS = 0u;
var<private> flags: u32;

// The last three channels hold the gradient.
const GRADIENTS = 1u;
// Some voxels are NaN. They are stored as zero, and the second channel holds 1 for the others.
const GAPS = 2u;
// Each texel holds its voxel and the three after it in x and y, so that two nearest samples give all eight corners.
const NEIGHBOURS = 4u;
const LIGHTING = 8u;
// The light is at the eye.
const HEADLIGHT = 16u;
const PREINTEGRATION = 32u;
const CUTS = 64u;
// Adaptive sampling: more samples are taken between two planes where they would change the picture.
const ADAPTIVE = 128u;

fn has(flag: u32) -> bool {
    return (flags & flag) != 0u;
}

const LAST_CELL = 4080.0;
// In a lit volume, the brightness of a sample that has no gradient.
const UNLIT = 0.8;
const PHONG = PhongParams(vec3f(0.0), 0.3, 0.78, 0.22, 32.0);

struct Sample {
    level: f32,
    // 0 where the voxels are NaN, and otherwise 1.
    presence: f32,
    // The stored gradient, if any: the difference in level between the voxels on either side, along each of the
    // volume's axes.
    gradient: vec3f,
}

fn filtered(in_box: vec3f) -> vec4f {
    if !has(NEIGHBOURS) {
        return voxel_texel(in_box);
    }
    let place = max(in_box * volume.size - 0.5, vec3f(0.0));
    let weights = fract(place);
    let corner = (floor(place) + 0.5) * volume.voxel;
    let below = voxel_texel(corner);
    let above = voxel_texel(corner + vec3f(0.0, 0.0, volume.voxel.z));
    let square = below + (above - below) * weights.z;
    let line = square.xy + (square.zw - square.xy) * weights.y;
    return vec4f(line.x + (line.y - line.x) * weights.x, 0.0, 0.0, 0.0);
}

fn sample_at(in_box: vec3f) -> Sample {
    let texel = filtered(in_box);
    // A scaled value has a coarse channel, and a fine one in the next channel that is free.
    var value = select(texel.r + select(texel.g, texel.b, has(GAPS)) / 65535.0, texel.r, has(GRADIENTS));
    var presence = 1.0;
    if has(GAPS) {
        value /= max(texel.g, 1e-6);
        presence = step(0.5, texel.g);
    }
    let gradient = (texel.gba - volume.gradient_bias) * volume.gradient_scale;
    return Sample(value * volume.level_from_texel.x + volume.level_from_texel.y, presence, gradient);
}

fn difference_across(in_box: vec3f, offset: vec3f) -> f32 {
    let after = sample_at(in_box + offset);
    let before = sample_at(in_box - offset);
    return (after.level - before.level) * after.presence * before.presence;
}

// Takes central differences, for a volume that has no gradients stored.
fn measure_gradient(in_box: vec3f) -> vec3f {
    return vec3f(
        difference_across(in_box, vec3f(volume.voxel.x, 0.0, 0.0)),
        difference_across(in_box, vec3f(0.0, volume.voxel.y, 0.0)),
        difference_across(in_box, vec3f(0.0, 0.0, volume.voxel.z)),
    );
}

// Four positions in the pre-integration table, and the running sums at each.
struct Integrals {
    places: vec4f,
    // A column for each channel.
    sums: mat4x4f,
}

// Samples alternate between the two rows, so consecutive samples never share a position, even within one cell.
const ROWS = vec4f(0.0, 1.0, 0.0, 1.0);

fn sums_at(x: f32, row: f32) -> vec4f {
    return transfer_texel(vec2f(x, 0.25 + 0.5 * row));
}

fn integrals_to(levels: vec4f, rows: vec4f) -> Integrals {
    let cells = floor(clamp(levels, volume.summed_levels.xxxx, volume.summed_levels.yyyy) * LAST_CELL + 0.5);
    let x = (cells + 0.5) * (1.0 / (LAST_CELL + 1.0));
    let sums = mat4x4f(sums_at(x.x, rows.x), sums_at(x.y, rows.y), sums_at(x.z, rows.z), sums_at(x.w, rows.w));
    return Integrals(cells + 0.5 * rows, transpose(sums));
}

// Pre-integration: the colours and opacities of four steps, over each of which the level runs evenly from one place to
// another. Where it is constant over `path` voxel lengths, the opacity is 1 − (1 − a)^path. A column for each channel.
fn classify(starts: Integrals, ends: Integrals, paths: vec4f) -> mat4x4f {
    let sums = ends.sums - starts.sums;
    let depths = abs(sums[3]);
    let per_depth = 1.0 / max(depths, vec4f(1e-30));
    let opacities = 1.0 - exp2(-paths * depths / abs(ends.places - starts.places));
    return mat4x4f(abs(sums[0]) * per_depth, abs(sums[1]) * per_depth, abs(sums[2]) * per_depth, opacities);
}

// The colour of one level, and its opacity for one voxel length.
fn classify_level(level: f32) -> vec4f {
    return transpose(classify(integrals_to(vec4f(level), ROWS), integrals_to(vec4f(level), 1.0 - ROWS), vec4f(1.0)))[0];
}

// Lights four colours by their gradients in the world, with a column for each channel and each axis. Weak gradients are
// mostly noise, so lighting fades out where the level hardly changes.
fn light_samples(colors: mat3x4f, gradients: mat3x4f, to_eye: vec3f, to_light: vec3f) -> mat3x4f {
    const WEAK = 0.012;
    let steepness = gradients[0] * gradients[0] + gradients[1] * gradients[1] + gradients[2] * gradients[2] + 1e-20;
    let per_length = inverseSqrt(steepness);
    let n_dot_v = gradients * to_eye * per_length;
    let n_dot_l = select(gradients * to_light * per_length, n_dot_v, has(HEADLIGHT));
    let lit = phong_of_four(PHONG, colors, light_color, n_dot_v, n_dot_l, select(dot(to_light, to_eye), 1.0, has(HEADLIGHT)));
    let share = steepness / (steepness + WEAK * WEAK);
    let flat = UNLIT * (1.0 - share);
    return mat3x4f(lit[0] * share + colors[0] * flat, lit[1] * share + colors[1] * flat, lit[2] * share + colors[2] * flat);
}

fn brick_at(in_bricks: vec3f) -> vec4f {
    return brick_texel((floor(in_bricks) + 0.5) * volume.brick);
}
