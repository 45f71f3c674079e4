// Marches one pixel's ray through a volume. The ray engine marches all of it, and slices the part between two planes.
//
// Depth is counted in steps from the front of the box, and samples lie at the whole numbers, whatever is skipped.

struct RayUniforms {
    // These map a pixel's device (x, y, 1) to its ray in the box: the position at depth 0, and one step.
    origins: mat3x4f,
    steps: mat3x4f,
    // From the box to the world, which is scaled to make a voxel length 1.
    world_from_box: mat3x4f,
    world_from_gradient: mat3x4f,
    // The light's position in the box or, with w = 0, its direction.
    light: vec4f,
    // The part of the box that holds anything visible.
    low: vec3f,
    near: f32,
    high: vec3f,
    // The depth texture's pixels for each of the target's.
    depth_scale: f32,
    // Converts a device depth d to a depth in steps, as (x·d + y) / (z·d + w).
    depth_from_device: vec4f,
    // A point is cut away if its dot product with any plane is positive. Unused planes are zero.
    clips: array<vec4f, 7>,
}

@group(0) @binding(9) var<uniform> ray_uniforms: RayUniforms;
var<private> rays: RayUniforms;

override SKIPPING = false;
override ISOSURFACE = false;
// Mesa 22 silently ends the loops of eight rays after 65,535 iterations in all, and rays that wait for each other in
// nested loops add their iterations up. So long rays go in lockstep, with one skip after each round of samples.
override LOCKSTEP = false;

// Early ray termination: a ray ends when its transmittance falls below this.
const OPAQUE = 1.0 / 64.0;

struct Ray {
    origin: vec3f,
    step: vec3f,
    // The range of depths that is sampled.
    start: f32,
    end: f32,
}

fn load_uniforms() {
    flags = FLAGS;
    volume = volume_uniforms;
    rays = ray_uniforms;
    light_color = views.light_color;
}

fn ray_through(pixel: vec2f) -> Ray {
    let ndc = vec3f(ndc_from_pixel(pixel), 1.0);
    return ray_along((rays.origins * ndc).xyz, (rays.steps * ndc).xyz);
}

fn ray_along(origin: vec3f, aimed: vec3f) -> Ray {
    let step = select(aimed, vec3f(1e-20), abs(aimed) < vec3f(1e-20));
    let at_low = (rays.low - origin) / step;
    let at_high = (rays.high - origin) / step;
    let enters = min(at_low, at_high);
    let leaves = max(at_low, at_high);
    return Ray(origin, step, max(max(enters.x, enters.y), enters.z), min(min(leaves.x, leaves.y), leaves.z));
}

// Returns the part of a ray that is past the near plane, kept by the clip planes, and in front of a surface at this
// device depth.
fn visible_part(whole: Ray, surface: f32) -> Ray {
    var ray = whole;
    ray.start = max(ray.start, rays.near);
    let terms = rays.depth_from_device.xz * surface + rays.depth_from_device.yw;
    ray.end = select(ray.end, min(ray.end, terms.x / terms.y), surface > 0.0);
    if has(CUTS) {
        for (var i = 0; i < 7; i++) {
            let height = dot(rays.clips[i], vec4f(ray.origin, 1.0));
            let rise = dot(rays.clips[i].xyz, ray.step);
            // A ray that runs along a plane is cut away whole or not at all.
            let crossing = select(-height / rise, select(1e6, 0.0, height > 0.0), abs(rise) < 1e-20);
            ray.start = select(ray.start, max(ray.start, crossing), rise <= -1e-20);
            ray.end = select(min(ray.end, crossing), ray.end, rise <= -1e-20);
        }
    }
    // A ray that misses is given no length, at a depth small enough for an f32 to step on from.
    ray.start = clamp(ray.start, 0.0, 1e6);
    ray.end = clamp(ray.end, ray.start, 1e6);
    return ray;
}

// The depth is clamped to the ray's ends, so that nothing shows through from what is cut away.
fn point_on(ray: Ray, depth: f32) -> vec3f {
    return ray.origin + ray.step * clamp(depth, ray.start, ray.end);
}

fn in_world(in_box: vec3f) -> vec3f {
    return (rays.world_from_box * in_box).xyz;
}

// A step's unit direction in the world, and in w its length in voxels.
fn step_of(ray: Ray) -> vec4f {
    let step = in_world(ray.step);
    return vec4f(normalize(step), length(step));
}

fn direction_to_light(in_box: vec3f) -> vec3f {
    return unit(in_world(rays.light.xyz - in_box * rays.light.w));
}

fn world_from_gradient() -> mat3x3f {
    return mat3x3f(rays.world_from_gradient[0].xyz, rays.world_from_gradient[1].xyz, rays.world_from_gradient[2].xyz);
}

fn in_bricks(in_box: vec3f) -> vec3f {
    return in_box * volume.brick_scale + volume.brick_offset;
}

// Half the size of a box that holds, at one depth, all the rays of a square of pixels.
fn beam_width(depth: f32, pixels: f32) -> vec3f {
    let across = mat2x4f(abs(rays.origins[0] + rays.steps[0] * depth), abs(rays.origins[1] + rays.steps[1] * depth));
    return (across * ((pixels - 1.0) / views.size)).xyz;
}

// Reads the distance map: how many bricks from `depth` the nearest visible brick is at least, or 0 inside one. For a
// MIP, a brick whose levels do not exceed `max_so_far` counts as empty. Other modes pass -1.
fn empty_distance(ray: Ray, depth: f32, max_so_far: f32) -> f32 {
    let brick = brick_at(in_bricks(point_on(ray, depth)));
    return select(0.0, max(round(brick.r * 255.0), f32(brick.g <= max_so_far) + f32(brick.a <= max_so_far)), SKIPPING);
}

// Returns the first sample past the empty space around `depth`, or `depth` itself if its brick is not empty.
fn skip_once(ray: Ray, depth: f32, max_so_far: f32) -> f32 {
    let steps_per_brick = 1.0 / abs(ray.step * volume.brick_scale);
    let within = fract(in_bricks(point_on(ray, depth)));
    let behind = select(1.0 - within, within, ray.step > vec3f(0.0));
    let clear = empty_distance(ray, depth, max_so_far);
    let exits = clamp(depth, ray.start, ray.end) + (clear - behind) * steps_per_brick;
    return select(depth, max(floor(min(min(exits.x, exits.y), exits.z)), depth) + 1.0, clear > 0.0);
}

// Empty-space skipping: returns the first sample from `first` on whose brick is not empty. `LOCKSTEP` skips only once.
fn skip_empty_space(ray: Ray, first: f32, max_so_far: f32) -> f32 {
    if !SKIPPING {
        return first;
    }
    var depth = first;
    loop {
        let skipped_to = skip_once(ray, depth, max_so_far);
        let has_arrived = skipped_to == depth;
        depth = skipped_to;
        if has_arrived || depth >= ray.end + 1.0 || LOCKSTEP {
            break;
        }
    }
    return depth;
}

// Samples are taken four at a time, and each stage is done for all four before the next. A software driver runs eight
// rays as one, so this keeps neighbours in step, and gives its processor work to do while it waits for memory.
const ZERO_TO_THREE = vec4f(0.0, 1.0, 2.0, 3.0);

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
