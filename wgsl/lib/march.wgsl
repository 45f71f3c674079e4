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

@group(0) @binding(9) var<uniform> marching: Marching;

override CLIPPED = false;
override SKIPPING = false;
override PREINTEGRATED = true;
override ISOSURFACE = false;

// A ray ends when it lets through less light than this.
const OPAQUE = 0.008;
const SPARSE = 6.0;

struct Ray {
    origin: vec3f,
    step: vec3f,
    // The depths between which it counts.
    start: f32,
    end: f32,
}

fn ray_through(pixel: vec2f) -> Ray {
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

fn world_gradient(in_box: vec3f, stored: vec3f) -> vec3f {
    return (marching.world_from_gradient * gradient_at(in_box, stored)).xyz;
}

// The first sample, from `first` on, whose brick holds anything visible that is above the level `beaten`.
fn skip(ray: Ray, first: f32, beaten: f32) -> f32 {
    if !SKIPPING {
        return first;
    }
    let origin = ray.origin * medium.brick_scale + medium.brick_offset;
    let step = ray.step * medium.brick_scale;
    let steps_per_brick = 1.0 / abs(step);
    var depth = first;
    loop {
        let on_ray = clamp(depth, ray.start, ray.end);
        let place = origin + step * on_ray;
        let brick = brick_at(place);
        // The bricks this near are all of no account.
        let clear = max(round(brick.r * 255.0), f32(brick.g <= beaten));
        let to_exit = (select(fract(place), 1.0 - fract(place), step > vec3f(0.0)) + clear - 1.0) * steps_per_brick;
        let past_exit = max(floor(on_ray + min(min(to_exit.x, to_exit.y), to_exit.z)), depth) + 1.0;
        depth = select(depth, past_exit, clear > 0.0);
        if clear == 0.0 || depth >= ray.end + 1.0 {
            break;
        }
    }
    return depth;
}

// What a ray has gathered, from the front.
struct Gathered {
    color: vec3f,
    transmittance: f32,
    // Of the last sample.
    integral: Integral,
    gradient: vec3f,
}

// What stays the same over a few samples.
struct Stretch {
    ray: Ray,
    // One step, in voxel lengths.
    path: f32,
    to_eye: vec3f,
    to_light: vec3f,
}

// Takes the sample at `depth`, and adds the step that ends there.
fn gather(so_far: Gathered, stretch: Stretch, depth: f32, row: f32) -> Gathered {
    let ray = stretch.ray;
    let middle = point_on(ray, depth - 0.5);
    let sample = sample_at(select(middle, point_on(ray, depth), PREINTEGRATED));
    let path = stretch.path * sample.presence * max(min(depth, ray.end) - max(depth - 1.0, ray.start), 0.0);
    let integral = integral_to(sample.level, row);
    var matter = classify(so_far.integral, integral, path);
    var gradient = 0.5 * (so_far.gradient + sample.gradient);
    if !PREINTEGRATED {
        matter = classify_level(sample.level, path);
        gradient = sample.gradient;
    }
    var color = matter.rgb;
    if LIT && matter.a > 0.0 {
        color = light_sample(color, world_gradient(middle, gradient), stretch.to_eye, stretch.to_light);
    }
    let weight = so_far.transmittance * matter.a;
    return Gathered(so_far.color + weight * color, so_far.transmittance - weight, integral, sample.gradient);
}

fn stretch_of(ray: Ray) -> Stretch {
    let step = in_world(ray.step);
    return Stretch(ray, length(step), -normalize(step), direction_to_light(point_on(ray, ray.start)));
}

const NOTHING_GATHERED = Gathered(vec3f(0.0), 1.0, Integral(-1.0, vec4f(0.0)), vec3f(0.0));

// For a ray that lies within one step.
fn blend_one_step(ray: Ray) -> vec4f {
    let stretch = stretch_of(ray);
    var gathered = NOTHING_GATHERED;
    if PREINTEGRATED {
        gathered = gather(gathered, stretch, floor(ray.start), 0.0);
    }
    gathered = gather(gathered, stretch, floor(ray.start) + 1.0, 1.0);
    return vec4f(gathered.color, 1.0 - gathered.transmittance);
}

// Samples come four at a time between skips. A software driver runs eight rays as one and pays for a branch whether
// or not it is taken, so this keeps neighbours doing the same thing at the same time.
fn blend(ray: Ray) -> vec4f {
    var stretch = stretch_of(ray);
    var gathered = NOTHING_GATHERED;
    var depth = max(floor(ray.start), skip(ray, floor(ray.start), -1.0) - 1.0);
    stretch.ray.start = max(ray.start, depth);
    if depth >= ray.end {
        return vec4f(0.0);
    }
    loop {
        stretch.to_light = direction_to_light(point_on(ray, depth + 1.0));
        gathered = gather(gathered, stretch, depth, 0.0);
        gathered = gather(gathered, stretch, depth + 1.0, 1.0);
        gathered = gather(gathered, stretch, depth + 2.0, 0.0);
        gathered = gather(gathered, stretch, depth + 3.0, 1.0);
        let is_done = depth + 3.0 >= ray.end || (SKIPPING && gathered.transmittance < OPAQUE);
        // The sample before the first that is needed starts that one's step, and ends none of its own.
        let resume = skip(ray, select(depth + 3.0, ray.end + 1.0, is_done), -1.0) - 1.0;
        stretch.ray.start = select(stretch.ray.start, resume, resume > depth + 4.0);
        depth = max(depth + 4.0, resume);
        if is_done || stretch.ray.start >= ray.end {
            break;
        }
    }
    let opacity = 1.0 - gathered.transmittance;
    // What an ended ray has not reached is taken to look like the rest.
    return vec4f(gathered.color, opacity) / select(1.0, opacity, SKIPPING && gathered.transmittance < OPAQUE);
}

// A gap is below every level.
fn level_on(ray: Ray, depth: f32) -> f32 {
    let sample = sample_at(point_on(ray, depth));
    return select(-2.0, sample.level, sample.presence > 0.0);
}

fn four_levels(ray: Ray, depth: f32, stride: f32) -> vec4f {
    let depths = depth + vec4f(0.0, 1.0, 2.0, 3.0) * stride;
    return vec4f(level_on(ray, depths.x), level_on(ray, depths.y), level_on(ray, depths.z), level_on(ray, depths.w));
}

// Raises `greatest` to the greatest of every `stride`th sample.
fn search(ray: Ray, stride: f32, at_least: f32) -> f32 {
    const SAME = 0.5 / LAST_CELL;
    var greatest = at_least;
    var depth = skip(ray, floor(ray.start), greatest + SAME);
    loop {
        let levels = four_levels(ray, depth, stride);
        greatest = max(greatest, max(max(levels.x, levels.y), max(levels.z, levels.w)));
        let is_done = SKIPPING && greatest + SAME >= medium.ceiling;
        depth = skip(ray, select(depth + 4.0 * stride, ray.end + 1.0, is_done), greatest + SAME);
        if depth >= ray.end + 1.0 {
            break;
        }
    }
    return greatest;
}

// Colour × opacity of the greatest value.
fn project_maximum(ray: Ray) -> vec4f {
    var greatest = -1.5;
    if SKIPPING {
        // A sparse look first, so that few bricks are left that could beat it.
        greatest = search(ray, SPARSE, greatest);
    }
    greatest = search(ray, 1.0, greatest);
    let matter = classify_level(greatest, 1.0);
    return vec4f(matter.rgb, 1.0) * select(0.0, matter.a, greatest > -1.5 && ray.end > ray.start);
}

// The first point at the threshold or above. Where a ray starts inside, the cut face shows the values there.
fn find_isosurface(ray: Ray) -> vec4f {
    var depth = skip(ray, floor(ray.start), -1.0);
    var is_hit = false;
    loop {
        let inside = four_levels(ray, depth, 1.0) >= vec4f(medium.threshold);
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
    for (var width = 0.5; width > 0.02; width *= 0.5) {
        depth -= select(0.0, width, level_on(ray, depth - width) >= medium.threshold);
    }
    let hit = point_on(ray, depth);
    let sample = sample_at(hit);
    let is_cut = depth <= ray.start;
    var color = classify_level(select(medium.threshold, sample.level, is_cut), 1.0).rgb;
    if LIT {
        let normal = unit(world_gradient(hit, sample.gradient));
        let lit = phong(medium.finish, color, views.light_color, normal, stretch_of(ray).to_eye, direction_to_light(hit));
        color = select(lit, 0.8 * color, is_cut);
    }
    return vec4f(color, 1.0);
}
