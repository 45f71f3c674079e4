// Rays through two volumes that overlap, which are sampled at the same depths and mixed step by step.

@group(0) @binding(20) var<uniform> second_medium_uniform: Medium;
@group(0) @binding(21) var<uniform> second_marching_uniform: Marching;
@group(0) @binding(22) var second_voxels: texture_3d<f32>;
@group(0) @binding(23) var second_voxel_sampler: sampler;
@group(0) @binding(24) var second_transfer: texture_2d<f32>;
@group(0) @binding(25) var second_bricks: texture_3d<f32>;

override SECOND_TRAITS = 0u;

const NEVER = 1e7;

// All that is loaded for one of the volumes.
struct Side {
    is_second: bool,
    traits: u32,
    medium: Medium,
    marching: Marching,
}

// Known to the compiler wherever it is read, so no branch on it is left.
var<private> is_second: bool;

fn load_sides() -> array<Side, 2> {
    light_color = views.light_color;
    return array(Side(false, TRAITS, medium_uniform, marching_uniform), Side(true, SECOND_TRAITS, second_medium_uniform, second_marching_uniform));
}

fn turn_to(side: Side) {
    is_second = side.is_second;
    traits = side.traits;
    medium = side.medium;
    marching = side.marching;
}

fn voxel_texel(at: vec3f) -> vec4f {
    if is_second {
        return textureSampleLevel(second_voxels, second_voxel_sampler, at, 0.0);
    }
    return textureSampleLevel(voxels, voxel_sampler, at, 0.0);
}

fn transfer_texel(at: vec2f) -> vec4f {
    if is_second {
        return textureSampleLevel(second_transfer, nearest_sampler, at, 0.0);
    }
    return textureSampleLevel(transfer, nearest_sampler, at, 0.0);
}

fn brick_texel(at: vec3f) -> vec4f {
    if is_second {
        return textureSampleLevel(second_bricks, nearest_sampler, at, 0.0);
    }
    return textureSampleLevel(bricks, nearest_sampler, at, 0.0);
}

fn depths_of(tile: vec2u) -> vec2f {
    let sides = load_sides();
    turn_to(sides[0]);
    let a = depths_in_volume(tile);
    turn_to(sides[1]);
    let b = depths_in_volume(tile);
    return vec2f(min(a.x, b.x), max(a.y, b.y));
}

// A ray on its way through one of the volumes.
struct Track {
    ray: Ray,
    step: vec4f,
    steps: Steps,
}

fn begin_track(side: Side, pixel: vec2u, depths: vec2f) -> Track {
    turn_to(side);
    let ray = ray_of(pixel, depths);
    return Track(ray, step_of(ray), Steps(mat4x4f(), NO_TRAIL));
}

// The first sample, from `first` on, that may hold anything visible.
fn next_needed(side: Side, ray: Ray, first: f32) -> f32 {
    turn_to(side);
    let found = skip(ray, max(first, floor(ray.start)), -1.0);
    return select(found, NEVER, found >= ray.end + 1.0 || max(first, ray.start) >= ray.end);
}

// Takes the steps that end at `depth` and the three samples after it, but nothing before `start`.
fn follow(side: Side, track: Track, start: f32, depth: f32) -> Track {
    turn_to(side);
    var ray = track.ray;
    ray.start = clamp(start, ray.start, ray.end);
    return Track(ray, track.step, take_steps(track.steps.trail, ray, track.step, depth));
}

// Two media in one place: each stops its share of the light, and lends its colour by its opacity.
fn mixed(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    let share = b[3] / max(a[3] + b[3], vec4f(1e-20));
    return mat4x4f(mix(a[0], b[0], share), mix(a[1], b[1], share), mix(a[2], b[2], share), a[3] + b[3] - a[3] * b[3]);
}

fn color_at(pixel: vec2u, depths: vec2f) -> vec4f {
    let sides = load_sides();
    var a = begin_track(sides[0], pixel, depths);
    var b = begin_track(sides[1], pixel, depths);
    // The sample before the first that is needed starts that one's step, and ends none of its own.
    var start = min(next_needed(sides[0], a.ray, 0.0), next_needed(sides[1], b.ray, 0.0)) - 1.0;
    if start >= NEVER - 1.0 {
        return vec4f(0.0);
    }
    var depth = start;
    var so_far = NOTHING_GATHERED;
    var gathered: vec4f;
    // As in `blend`, nothing is carried on before the exit.
    loop {
        let next_a = follow(sides[0], a, start, depth);
        let next_b = follow(sides[1], b, start, depth);
        gathered = gather(so_far, mixed(next_a.steps.matter, next_b.steps.matter));
        let resume = min(next_needed(sides[0], a.ray, depth + 3.0), next_needed(sides[1], b.ray, depth + 3.0)) - 1.0;
        if resume >= NEVER - 1.0 || is_opaque(gathered) {
            break;
        }
        a = next_a;
        b = next_b;
        so_far = gathered;
        start = select(start, resume, resume > depth + 4.0);
        depth = max(depth + 4.0, resume);
    }
    return color_of(gathered);
}
