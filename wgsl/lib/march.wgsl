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
    clips: array<vec4f, 6>,
}

@group(0) @binding(9) var<uniform> marching_uniform: Marching;
var<private> marching: Marching;

override CLIPPED = false;
override SKIPPING = false;
override PREINTEGRATED = true;
override ISOSURFACE = false;

// A ray ends when it lets through less light than this.
const OPAQUE = 1.0 / 64.0;

struct Ray {
    origin: vec3f,
    step: vec3f,
    // The depths between which it counts.
    start: f32,
    end: f32,
}

fn ray_through(pixel: vec2f) -> Ray {
    medium = medium_uniform;
    marching = marching_uniform;
    light_color = views.light_color;
    let ndc = vec3f(ndc_from_pixel(pixel), 1.0);
    let origin = (marching.origins * ndc).xyz;
    let aimed = (marching.steps * ndc).xyz;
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
    if CLIPPED {
        for (var i = 0; i < 6; i++) {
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

// The first sample, from `first` on, that has no clearance.
fn skip(ray: Ray, first: f32, beaten: f32) -> f32 {
    if !SKIPPING {
        return first;
    }
    let steps_per_brick = 1.0 / abs(ray.step * medium.brick_scale);
    var depth = first;
    loop {
        let within = fract(in_bricks(point_on(ray, depth)));
        let behind = select(1.0 - within, within, ray.step > vec3f(0.0));
        let clear = clearance(ray, depth, beaten);
        let exits = clamp(depth, ray.start, ray.end) + (clear - behind) * steps_per_brick;
        depth = select(depth, max(floor(min(min(exits.x, exits.y), exits.z)), depth) + 1.0, clear > 0.0);
        if clear == 0.0 || depth >= ray.end + 1.0 {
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

// What a ray has gathered, from the front.
struct Gathered {
    color: vec3f,
    transmittance: f32,
    // Of the last sample.
    place: f32,
    sums: vec4f,
    gradient: vec3f,
}

const NOTHING_GATHERED = Gathered(vec3f(0.0), 1.0, -1.0, vec4f(0.0), vec3f(0.0));

fn after(last: f32, values: vec4f) -> vec4f {
    return vec4f(last, values.xyz);
}

// For the step that ends at `depth`. Across a thin sheet the gradient turns round, and a plain mean would lose it.
fn gradient_over(ray: Ray, depth: f32, at_start: vec3f, at_end: vec3f) -> vec3f {
    if !HAS_GRADIENTS {
        return measure_gradient(point_on(ray, depth - select(0.0, 0.5, PREINTEGRATED)));
    }
    return select(at_end, 0.5 * at_end + select(0.5, -0.5, dot(at_start, at_end) < 0.0) * at_start, PREINTEGRATED);
}

// Takes the samples at `depth` and the three after it, and adds the steps that end at them.
fn gather(so_far: Gathered, ray: Ray, step: vec4f, depth: f32) -> Gathered {
    let depths = depth + FOUR;
    let samples = samples_on(ray, depths);
    let ends = integrals_to(samples.levels, ROWS);
    var starts = Integrals(after(so_far.place, ends.places), mat4x4f(
        after(so_far.sums.x, ends.sums[0]),
        after(so_far.sums.y, ends.sums[1]),
        after(so_far.sums.z, ends.sums[2]),
        after(so_far.sums.w, ends.sums[3]),
    ));
    if !PREINTEGRATED {
        starts = integrals_to(samples.levels, 1.0 - ROWS);
    }
    // A sample that is classified alone stands for half a step on either side.
    let far_ends = depths + select(0.5, 0.0, PREINTEGRATED);
    let lengths = max(min(far_ends, vec4f(ray.end)) - max(far_ends - 1.0, vec4f(ray.start)), vec4f(0.0));
    let matter = classify(starts, ends, step.w * lengths * samples.presences);

    let clear = 1.0 - matter[3];
    let passed = so_far.transmittance * vec4f(clear.x, clear.x * clear.y, clear.x * clear.y * clear.z, clear.x * clear.y * (clear.z * clear.w));
    let weights = after(so_far.transmittance, passed) - passed;
    var colors = mat3x4f(matter[0], matter[1], matter[2]);
    if LIT && passed.w < so_far.transmittance {
        let firsts = mat4x3f(so_far.gradient, samples.gradients[0], samples.gradients[1], samples.gradients[2]);
        let in_box = transpose(mat4x3f(
            gradient_over(ray, depth, firsts[0], samples.gradients[0]),
            gradient_over(ray, depth + 1.0, firsts[1], samples.gradients[1]),
            gradient_over(ray, depth + 2.0, firsts[2], samples.gradients[2]),
            gradient_over(ray, depth + 3.0, firsts[3], samples.gradients[3]),
        ));
        let rows = transpose(world_from_gradient());
        let in_world = mat3x4f(in_box * rows[0], in_box * rows[1], in_box * rows[2]);
        colors = light_samples(colors, in_world, -step.xyz, direction_to_light(point_on(ray, depth + 1.0)));
    }
    return Gathered(so_far.color + weights * colors, passed.w, ends.places.w, transpose(ends.sums)[3], samples.gradients[3]);
}

// A step's unit direction in the world, and in w its length in voxels.
fn step_of(ray: Ray) -> vec4f {
    let step = in_world(ray.step);
    return vec4f(normalize(step), length(step));
}

// For a ray that one round of samples covers.
fn blend_briefly(ray: Ray) -> vec4f {
    let gathered = gather(NOTHING_GATHERED, ray, step_of(ray), floor(ray.start));
    return vec4f(gathered.color, 1.0 - gathered.transmittance);
}

fn blend(whole: Ray) -> vec4f {
    let step = step_of(whole);
    var ray = whole;
    var gathered = NOTHING_GATHERED;
    // The sample before the first that is needed starts that one's step, and ends none of its own.
    var depth = max(floor(ray.start), skip(ray, floor(ray.start), -1.0) - 1.0);
    ray.start = max(ray.start, depth);
    if ray.start >= ray.end {
        return vec4f(0.0);
    }
    loop {
        var is_done = false;
        loop {
            let clear = clearance(ray, depth + 3.0, -1.0);
            gathered = gather(gathered, ray, step, depth);
            is_done = depth + 3.0 >= ray.end || (SKIPPING && gathered.transmittance < OPAQUE);
            depth += 4.0;
            if is_done || clear > 0.0 {
                break;
            }
        }
        let resume = skip(ray, select(depth, ray.end + 1.0, is_done), -1.0) - 1.0;
        ray.start = select(ray.start, resume, resume > depth);
        depth = max(depth, resume);
        if is_done || resume >= ray.end {
            break;
        }
    }
    let opacity = 1.0 - gathered.transmittance;
    // What an ended ray has not reached is taken to look like the rest.
    return vec4f(gathered.color, opacity) / select(1.0, opacity, SKIPPING && gathered.transmittance < OPAQUE);
}

// A gap is below every level.
fn levels_on(ray: Ray, depths: vec4f) -> vec4f {
    let samples = samples_on(ray, depths);
    return select(vec4f(-2.0), samples.levels, samples.presences > vec4f(0.0));
}

// Colour × opacity of the greatest value.
fn project_maximum(ray: Ray) -> vec4f {
    const SAME = 0.5 / LAST_CELL;
    var greatest = -1.5;
    var depth = skip(ray, floor(ray.start), -1.0);
    if depth >= ray.end + 1.0 || ray.start >= ray.end {
        return vec4f(0.0);
    }
    loop {
        loop {
            let clear = clearance(ray, depth + 4.0, greatest + SAME);
            let levels = levels_on(ray, depth + FOUR);
            greatest = max(greatest, max(max(levels.x, levels.y), max(levels.z, levels.w)));
            depth = select(depth + 4.0, ray.end + 1.0, SKIPPING && greatest + SAME >= medium.ceiling);
            if depth >= ray.end + 1.0 || clear > 0.0 {
                break;
            }
        }
        depth = skip(ray, depth, greatest + SAME);
        if depth >= ray.end + 1.0 {
            break;
        }
    }
    let matter = classify_level(greatest);
    return vec4f(matter.rgb, 1.0) * select(0.0, matter.a, greatest > -1.5);
}

// The first point at the threshold or above. Where a ray starts inside, the cut face shows the values there.
fn find_isosurface(ray: Ray) -> vec4f {
    var depth = skip(ray, floor(ray.start), -1.0);
    var is_hit = false;
    loop {
        let inside = levels_on(ray, depth + FOUR) >= vec4f(medium.threshold);
        is_hit = any(inside);
        let first = select(select(select(3.0, 2.0, inside.z), 1.0, inside.y), 0.0, inside.x);
        let next = skip(ray, select(depth + 4.0, ray.end + 1.0, is_hit), -1.0);
        depth = select(next, depth + first, is_hit);
        if is_hit || depth >= ray.end + 1.0 {
            break;
        }
    }
    if !is_hit || ray.end <= ray.start {
        return vec4f(0.0);
    }
    // Each round narrows the crossing to a fifth.
    for (var width = 0.2; width > 0.01; width *= 0.2) {
        let inside = step(vec4f(medium.threshold), levels_on(ray, depth - (FOUR + 1.0) * width));
        depth -= width * inside.x * (1.0 + inside.y * (1.0 + inside.z * (1.0 + inside.w)));
    }
    let hit = point_on(ray, depth);
    let sample = sample_at(hit);
    let is_cut = depth <= ray.start;
    var color = classify_level(select(medium.threshold, sample.level, is_cut)).rgb;
    if LIT {
        let normal = unit(world_from_gradient() * select(measure_gradient(hit), sample.gradient, HAS_GRADIENTS));
        color = select(phong(medium.finish, color, light_color, normal, -step_of(ray).xyz, direction_to_light(hit)), UNLIT * color, is_cut);
    }
    return vec4f(color, 1.0);
}
