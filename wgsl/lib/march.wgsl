// Follows one pixel's ray through a volume. Both engines do: rays all the way, and slices between two planes.
//
// Depth is counted in steps from the front of the box, and samples lie at the whole numbers, whatever is skipped.

struct Marching {
    // Times (x, y, 1) of a pixel in device coordinates: its ray's place in the box at depth 0, and one step along it.
    origins: mat3x4f,
    steps: mat3x4f,
    // From the box to the world, which is scaled to make a voxel length 1.
    world_from_box: mat3x4f,
    world_from_gradient: mat3x4f,
    // A point in the box or, with w = 0, a direction.
    light: vec4f,
    // The part of the box that holds anything visible.
    low: vec3f,
    near: f32,
    high: vec3f,
    // The depth texture's pixels for each of the target's.
    depth_scale: f32,
    // A surface at device depth z is at (x·z + y) / (z·z + w).
    depth_from_device: vec4f,
    // Points with a positive product are cut away. Unused planes are zero.
    clips: array<vec4f, 7>,
}

@group(0) @binding(9) var<uniform> marching_uniform: Marching;
var<private> marching: Marching;

override SKIPPING = false;
override ISOSURFACE = false;
// Mesa 22 silently ends the loops of eight rays after 65,535 turns between them, and rays that wait for each other in
// nested loops add their turns up. So long rays go in lockstep, with one leap after each round of samples.
override LOCKSTEP = false;

// A ray ends when it lets through less light than this.
const OPAQUE = 1.0 / 64.0;

struct Ray {
    origin: vec3f,
    step: vec3f,
    // The depths between which it counts.
    start: f32,
    end: f32,
}

fn load_marching() {
    traits = TRAITS;
    medium = medium_uniform;
    marching = marching_uniform;
    light_color = views.light_color;
}

fn ray_through(pixel: vec2f) -> Ray {
    let ndc = vec3f(ndc_from_pixel(pixel), 1.0);
    return ray_along((marching.origins * ndc).xyz, (marching.steps * ndc).xyz);
}

fn ray_along(origin: vec3f, aimed: vec3f) -> Ray {
    let step = select(aimed, vec3f(1e-20), abs(aimed) < vec3f(1e-20));
    let at_low = (marching.low - origin) / step;
    let at_high = (marching.high - origin) / step;
    let enters = min(at_low, at_high);
    let leaves = max(at_low, at_high);
    return Ray(origin, step, max(max(enters.x, enters.y), enters.z), min(min(leaves.x, leaves.y), leaves.z));
}

// The part that is past the near plane, kept by the clip planes, and in front of a surface at this device depth.
fn visible_part(whole: Ray, surface: f32) -> Ray {
    var ray = whole;
    ray.start = max(ray.start, marching.near);
    let terms = marching.depth_from_device.xz * surface + marching.depth_from_device.yw;
    ray.end = select(ray.end, min(ray.end, terms.x / terms.y), surface > 0.0);
    if has(CUTS) {
        for (var i = 0; i < 7; i++) {
            let height = dot(marching.clips[i], vec4f(ray.origin, 1.0));
            let rise = dot(marching.clips[i].xyz, ray.step);
            // A ray that runs along a plane is cut away whole or not at all.
            let crossing = select(-height / rise, select(1e6, 0.0, height > 0.0), abs(rise) < 1e-20);
            ray.start = select(ray.start, max(ray.start, crossing), rise <= -1e-20);
            ray.end = select(min(ray.end, crossing), ray.end, rise <= -1e-20);
        }
    }
    // A ray that misses is given no length, at a depth small enough to count on from.
    ray.start = clamp(ray.start, 0.0, 1e6);
    ray.end = clamp(ray.end, ray.start, 1e6);
    return ray;
}

// Past an end of the ray, that end serves, so that nothing shows through from what is cut away.
fn point_on(ray: Ray, depth: f32) -> vec3f {
    return ray.origin + ray.step * clamp(depth, ray.start, ray.end);
}

fn in_world(in_box: vec3f) -> vec3f {
    return (marching.world_from_box * in_box).xyz;
}

// A step's unit direction in the world, and in w its length in voxels.
fn step_of(ray: Ray) -> vec4f {
    let step = in_world(ray.step);
    return vec4f(normalize(step), length(step));
}

fn direction_to_light(in_box: vec3f) -> vec3f {
    return unit(in_world(marching.light.xyz - in_box * marching.light.w));
}

fn world_from_gradient() -> mat3x3f {
    return mat3x3f(marching.world_from_gradient[0].xyz, marching.world_from_gradient[1].xyz, marching.world_from_gradient[2].xyz);
}

fn in_bricks(in_box: vec3f) -> vec3f {
    return in_box * medium.brick_scale + medium.brick_offset;
}

// Half the size of a box that holds, at one depth, all the rays of a square of pixels.
fn beam_width(depth: f32, pixels: f32) -> vec3f {
    let across = mat2x4f(abs(marching.origins[0] + marching.steps[0] * depth), abs(marching.origins[1] + marching.steps[1] * depth));
    return (across * ((pixels - 1.0) / views.size)).xyz;
}

// 0 if the brick at `depth` holds anything visible above the level `beaten`. Otherwise none that is less than this
// many bricks away does.
fn clearance(ray: Ray, depth: f32, beaten: f32) -> f32 {
    let brick = brick_at(in_bricks(point_on(ray, depth)));
    return select(0.0, max(round(brick.r * 255.0), f32(brick.g <= beaten) + f32(brick.a <= beaten)), SKIPPING);
}

// The first sample past the clearance of the one at `depth`; or `depth` itself, if that has none.
fn leap(ray: Ray, depth: f32, beaten: f32) -> f32 {
    let steps_per_brick = 1.0 / abs(ray.step * medium.brick_scale);
    let within = fract(in_bricks(point_on(ray, depth)));
    let behind = select(1.0 - within, within, ray.step > vec3f(0.0));
    let clear = clearance(ray, depth, beaten);
    let exits = clamp(depth, ray.start, ray.end) + (clear - behind) * steps_per_brick;
    return select(depth, max(floor(min(min(exits.x, exits.y), exits.z)), depth) + 1.0, clear > 0.0);
}

// Empty-space skipping: leaps from `first` to the next sample that has no clearance.
fn skip(ray: Ray, first: f32, beaten: f32) -> f32 {
    if !SKIPPING {
        return first;
    }
    var depth = first;
    loop {
        let landing = leap(ray, depth, beaten);
        let has_arrived = landing == depth;
        depth = landing;
        if has_arrived || depth >= ray.end + 1.0 || LOCKSTEP {
            break;
        }
    }
    return depth;
}

// Samples are taken four at a time, and each stage is done for all four before the next. A software driver runs eight
// rays as one, so this keeps neighbours in step, and gives its processor work to do while it waits for memory.
const FOUR = vec4f(0.0, 1.0, 2.0, 3.0);

struct Samples {
    levels: vec4f,
    presences: vec4f,
    gradients: mat4x3f,
}

fn samples_on(ray: Ray, depths: vec4f) -> Samples {
    let a = sample_at(point_on(ray, depths.x));
    let b = sample_at(point_on(ray, depths.y));
    let c = sample_at(point_on(ray, depths.z));
    let d = sample_at(point_on(ray, depths.w));
    let presences = vec4f(a.presence, b.presence, c.presence, d.presence);
    return Samples(vec4f(a.level, b.level, c.level, d.level), presences, mat4x3f(a.gradient, b.gradient, c.gradient, d.gradient));
}
