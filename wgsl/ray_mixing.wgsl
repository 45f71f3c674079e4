// Rays through two to four volumes that overlap, which are sampled at the same depths and mixed step by step.
//
// Each volume has a call of its own, and no loop runs over them. A compiler then knows its number, and leaves no branch.

struct Mixture {
    media: array<Medium, 4>,
    marchings: array<Marching, 4>,
}

@group(0) @binding(20) var<uniform> mixture_uniform: Mixture;
@group(0) @binding(21) var voxels_1: texture_3d<f32>;
@group(0) @binding(22) var voxel_sampler_1: sampler;
@group(0) @binding(23) var transfer_1: texture_2d<f32>;
@group(0) @binding(24) var bricks_1: texture_3d<f32>;
@group(0) @binding(25) var voxels_2: texture_3d<f32>;
@group(0) @binding(26) var voxel_sampler_2: sampler;
@group(0) @binding(27) var transfer_2: texture_2d<f32>;
@group(0) @binding(28) var bricks_2: texture_3d<f32>;
@group(0) @binding(29) var voxels_3: texture_3d<f32>;
@group(0) @binding(30) var voxel_sampler_3: sampler;
@group(0) @binding(31) var transfer_3: texture_2d<f32>;
@group(0) @binding(32) var bricks_3: texture_3d<f32>;

override COUNT = 2u;
// A byte of traits for each volume.
override ALL_TRAITS = 0u;

const NEVER = 1e7;

// All that is loaded for one of the volumes.
struct Side {
    number: u32,
    medium: Medium,
    marching: Marching,
}

var<private> current: u32;

fn load_sides() -> array<Side, 4> {
    light_color = views.light_color;
    return array(
        Side(0u, mixture_uniform.media[0], mixture_uniform.marchings[0]),
        Side(1u, mixture_uniform.media[1], mixture_uniform.marchings[1]),
        Side(2u, mixture_uniform.media[2], mixture_uniform.marchings[2]),
        Side(3u, mixture_uniform.media[3], mixture_uniform.marchings[3]),
    );
}

// Says whether there are so many volumes.
fn turn_to(side: Side) -> bool {
    current = side.number;
    traits = ALL_TRAITS >> (8u * side.number);
    medium = side.medium;
    marching = side.marching;
    return side.number < COUNT;
}

fn voxel_texel(at: vec3f) -> vec4f {
    switch current {
        case 1u: { return textureSampleLevel(voxels_1, voxel_sampler_1, at, 0.0); }
        case 2u: { return textureSampleLevel(voxels_2, voxel_sampler_2, at, 0.0); }
        case 3u: { return textureSampleLevel(voxels_3, voxel_sampler_3, at, 0.0); }
        default: { return textureSampleLevel(voxels, voxel_sampler, at, 0.0); }
    }
}

fn transfer_texel(at: vec2f) -> vec4f {
    switch current {
        case 1u: { return textureSampleLevel(transfer_1, nearest_sampler, at, 0.0); }
        case 2u: { return textureSampleLevel(transfer_2, nearest_sampler, at, 0.0); }
        case 3u: { return textureSampleLevel(transfer_3, nearest_sampler, at, 0.0); }
        default: { return textureSampleLevel(transfer, nearest_sampler, at, 0.0); }
    }
}

fn brick_texel(at: vec3f) -> vec4f {
    switch current {
        case 1u: { return textureSampleLevel(bricks_1, nearest_sampler, at, 0.0); }
        case 2u: { return textureSampleLevel(bricks_2, nearest_sampler, at, 0.0); }
        case 3u: { return textureSampleLevel(bricks_3, nearest_sampler, at, 0.0); }
        default: { return textureSampleLevel(bricks, nearest_sampler, at, 0.0); }
    }
}

fn widened(depths: vec2f, side: Side, tile: vec2u) -> vec2f {
    if !turn_to(side) {
        return depths;
    }
    let own = depths_in_volume(tile);
    return vec2f(min(depths.x, own.x), max(depths.y, own.y));
}

fn depths_of(tile: vec2u) -> vec2f {
    let sides = load_sides();
    return widened(widened(widened(widened(NO_DEPTHS, sides[0], tile), sides[1], tile), sides[2], tile), sides[3], tile);
}

// A ray on its way through one of the volumes.
struct Track {
    ray: Ray,
    step: vec4f,
    steps: Steps,
}

alias Tracks = array<Track, 4>;

fn begin_track(side: Side, pixel: vec2u, depths: vec2f) -> Track {
    if !turn_to(side) {
        return Track();
    }
    let ray = ray_of(pixel, depths);
    return Track(ray, step_of(ray), Steps(mat4x4f(), NO_TRAIL, vec4f(0.0)));
}

// A sample, from `first` on, before which the volume holds nothing visible.
fn leap_in(side: Side, ray: Ray, first: f32) -> f32 {
    if !turn_to(side) {
        return NEVER;
    }
    let landing = leap(ray, max(first, floor(ray.start)), -1.0);
    return select(landing, NEVER, landing >= ray.end + 1.0 || max(first, ray.start) >= ray.end);
}

// The sample before the next that any volume needs. It starts that one's step, and ends none of its own. The volumes
// leap together, so that an empty one is not searched to its end after each round of another's samples.
fn resumption(sides: array<Side, 4>, tracks: Tracks, first: f32) -> f32 {
    var depth = first;
    loop {
        let of_two = min(leap_in(sides[0], tracks[0].ray, depth), leap_in(sides[1], tracks[1].ray, depth));
        let landing = min(of_two, min(leap_in(sides[2], tracks[2].ray, depth), leap_in(sides[3], tracks[3].ray, depth)));
        let has_arrived = landing == depth;
        depth = landing;
        if has_arrived || depth >= NEVER || LOCKSTEP {
            break;
        }
    }
    return depth - 1.0;
}

// Takes the next samples, but nothing before `start`.
fn follow(side: Side, track: Track, start: f32, progress: Progress) -> Track {
    if !turn_to(side) {
        return track;
    }
    var ray = track.ray;
    ray.start = clamp(start, ray.start, ray.end);
    return Track(ray, track.step, take_steps(track.steps.trail, ray, track.step, stride_for(progress)));
}

// Two media in one place: each stops its share of the light, and lends its colour by its opacity.
fn mixed(a: mat4x4f, number: u32, track: Track) -> mat4x4f {
    if number >= COUNT {
        return a;
    }
    let b = track.steps.matter;
    let share = b[3] / max(a[3] + b[3], vec4f(1e-20));
    return mat4x4f(mix(a[0], b[0], share), mix(a[1], b[1], share), mix(a[2], b[2], share), a[3] + b[3] - a[3] * b[3]);
}

fn color_at(pixel: vec2u, depths: vec2f) -> vec4f {
    let sides = load_sides();
    var tracks = Tracks(begin_track(sides[0], pixel, depths), begin_track(sides[1], pixel, depths), begin_track(sides[2], pixel, depths), begin_track(sides[3], pixel, depths));
    // A ray that needs no sample takes one round of empty steps. Leaving here can crash Mesa 22.
    var start = resumption(sides, tracks, 0.0);
    var progress = beginning(start);
    var next: Progress;
    // As in `blend`, nothing is carried on before the exit.
    loop {
        let taken = Tracks(follow(sides[0], tracks[0], start, progress), follow(sides[1], tracks[1], start, progress), follow(sides[2], tracks[2], start, progress), follow(sides[3], tracks[3], start, progress));
        let matter = mixed(mixed(mixed(taken[0].steps.matter, 1u, taken[1]), 2u, taken[2]), 3u, taken[3]);
        let errors = taken[0].steps.errors + taken[1].steps.errors + taken[2].steps.errors + taken[3].steps.errors;
        next = advanced(progress, matter, errors, (ALL_TRAITS & ADAPTIVE) != 0u);
        let resume = select(resumption(sides, tracks, next.depth - 1.0), 0.0, is_subdividing(next));
        if resume >= NEVER - 1.0 || is_opaque(next.gathered) {
            break;
        }
        tracks = taken;
        start = select(start, resume, resume > next.depth);
        progress = next;
        progress.depth = max(next.depth, resume);
    }
    return color_of(next.gathered);
}
