// Rays through two to four volumes that overlap, which are sampled at the same depths and mixed step by step.
//
// Each volume has a call of its own, and no loop runs over them. A compiler then knows the volume's index, and leaves
// no branch.

struct MixedVolumes {
    volumes: array<VolumeUniforms, 4>,
    rays: array<RayUniforms, 4>,
}

@group(0) @binding(20) var<uniform> mixed_uniforms: MixedVolumes;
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
// A byte of `FLAGS` for each volume.
override ALL_FLAGS = 0u;

const NEVER = 1e7;

// The index and uniforms of one of the volumes.
struct VolumeSlot {
    number: u32,
    volume: VolumeUniforms,
    rays: RayUniforms,
}

var<private> current: u32;

fn load_slots() -> array<VolumeSlot, 4> {
    light_color = views.light_color;
    return array(
        VolumeSlot(0u, mixed_uniforms.volumes[0], mixed_uniforms.rays[0]),
        VolumeSlot(1u, mixed_uniforms.volumes[1], mixed_uniforms.rays[1]),
        VolumeSlot(2u, mixed_uniforms.volumes[2], mixed_uniforms.rays[2]),
        VolumeSlot(3u, mixed_uniforms.volumes[3], mixed_uniforms.rays[3]),
    );
}

// Makes the slot's volume the one that is sampled. Returns false if the slot is unused.
fn select_volume(slot: VolumeSlot) -> bool {
    current = slot.number;
    flags = ALL_FLAGS >> (8u * slot.number);
    volume = slot.volume;
    rays = slot.rays;
    return slot.number < COUNT;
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

fn widened(depths: vec2f, slot: VolumeSlot, tile: vec2u) -> vec2f {
    if !select_volume(slot) {
        return depths;
    }
    let in_volume = depths_in_volume(tile);
    return vec2f(min(depths.x, in_volume.x), max(depths.y, in_volume.y));
}

fn depths_of(tile: vec2u) -> vec2f {
    let slots = load_slots();
    return widened(widened(widened(widened(NO_DEPTHS, slots[0], tile), slots[1], tile), slots[2], tile), slots[3], tile);
}

// A ray on its way through one of the volumes.
struct RayState {
    ray: Ray,
    step: vec4f,
    steps: Steps,
}

alias RayStates = array<RayState, 4>;

fn begin_ray(slot: VolumeSlot, pixel: vec2u, depths: vec2f) -> RayState {
    if !select_volume(slot) {
        return RayState();
    }
    let ray = ray_of(pixel, depths);
    return RayState(ray, step_of(ray), Steps(mat4x4f(), NO_LAST_SAMPLE, vec4f(0.0)));
}

// Skips empty space once in one volume, from `first`. Returns `NEVER` if nothing more of the volume is visible.
fn skip_once_in(slot: VolumeSlot, ray: Ray, first: f32) -> f32 {
    if !select_volume(slot) {
        return NEVER;
    }
    let skipped_to = skip_once(ray, max(first, floor(ray.start)), -1.0);
    return select(skipped_to, NEVER, skipped_to >= ray.end + 1.0 || max(first, ray.start) >= ray.end);
}

// Returns the sample just before the next one that any volume needs, which only begins that step. The volumes skip
// together, so that an empty one is not searched to its end after each round of another's samples.
fn next_start(slots: array<VolumeSlot, 4>, states: RayStates, first: f32) -> f32 {
    var depth = first;
    loop {
        let of_two = min(skip_once_in(slots[0], states[0].ray, depth), skip_once_in(slots[1], states[1].ray, depth));
        let skipped_to = min(of_two, min(skip_once_in(slots[2], states[2].ray, depth), skip_once_in(slots[3], states[3].ray, depth)));
        let has_arrived = skipped_to == depth;
        depth = skipped_to;
        if has_arrived || depth >= NEVER || LOCKSTEP {
            break;
        }
    }
    return depth - 1.0;
}

// Takes the next samples, but nothing before `start`.
fn take_steps_in(slot: VolumeSlot, state: RayState, start: f32, progress: Progress) -> RayState {
    if !select_volume(slot) {
        return state;
    }
    var ray = state.ray;
    ray.start = clamp(start, ray.start, ray.end);
    return RayState(ray, state.step, take_steps(state.steps.last_sample, ray, state.step, next_spacing(progress)));
}

// Mixes two media in one place: their transmittances multiply, and their colours are weighted by opacity.
fn mixed(a: mat4x4f, number: u32, state: RayState) -> mat4x4f {
    if number >= COUNT {
        return a;
    }
    let b = state.steps.classified;
    let share = b[3] / max(a[3] + b[3], vec4f(1e-20));
    return mat4x4f(mix(a[0], b[0], share), mix(a[1], b[1], share), mix(a[2], b[2], share), a[3] + b[3] - a[3] * b[3]);
}

fn color_at(pixel: vec2u, depths: vec2f) -> vec4f {
    let slots = load_slots();
    var states = RayStates(
        begin_ray(slots[0], pixel, depths), begin_ray(slots[1], pixel, depths), begin_ray(slots[2], pixel, depths),
        begin_ray(slots[3], pixel, depths)
    );
    // A ray that needs no sample takes one round of empty steps. Returning early here can crash Mesa 22.
    var start = next_start(slots, states, 0.0);
    var progress = beginning(start);
    var next: Progress;
    // As in `blend`, loop state is updated only after the exit test.
    loop {
        let taken = RayStates(
            take_steps_in(slots[0], states[0], start, progress), take_steps_in(slots[1], states[1], start, progress),
            take_steps_in(slots[2], states[2], start, progress), take_steps_in(slots[3], states[3], start, progress)
        );
        let classified = mixed(mixed(mixed(taken[0].steps.classified, 1u, taken[1]), 2u, taken[2]), 3u, taken[3]);
        let errors = taken[0].steps.errors + taken[1].steps.errors + taken[2].steps.errors + taken[3].steps.errors;
        next = advanced(progress, classified, errors, (ALL_FLAGS & ADAPTIVE) != 0u);
        let resume = select(next_start(slots, states, next.depth - 1.0), 0.0, is_subdividing(next));
        if resume >= NEVER - 1.0 || is_opaque(next.accumulated) {
            break;
        }
        states = taken;
        start = select(start, resume, resume > next.depth);
        progress = next;
        progress.depth = max(next.depth, resume);
    }
    return color_of(next.accumulated);
}
