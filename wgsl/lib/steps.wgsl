// Turns four samples along a ray into the colours and opacities of their steps, and estimates the error of each.

// What the next step needs of a ray's last sample.
struct Trail {
    place: f32,
    sums: vec4f,
    gradient: vec3f,
    level: f32,
    // How fast the level changes there, for each whole step.
    slope: f32,
}

// No sample is at this place, so the first step, which has no length, divides by no zero.
const NO_TRAIL = Trail(0.25, vec4f(0.0), vec3f(0.0), 0.0, 0.0);

// Four steps along a ray.
struct Steps {
    // Their colours and opacities, with a column for each channel.
    matter: mat4x4f,
    trail: Trail,
    // How far the opacity of each may be from what shorter steps would give.
    errors: vec4f,
}

// Where a round's four samples lie.
struct Stride {
    first: f32,
    // Between one and the next: 1, or less where they subdivide one step.
    length: f32,
}

fn after(last: f32, values: vec4f) -> vec4f {
    return vec4f(last, values.xyz);
}

// For the step that ends at `depth`. Across a thin sheet the gradient turns round, and a plain mean would lose it.
fn gradient_over(ray: Ray, depth: f32, length: f32, at_start: vec3f, at_end: vec3f) -> vec3f {
    if !has(GRADIENTS) {
        return measure_gradient(point_on(ray, depth - select(0.0, 0.5 * length, has(PREINTEGRATION))));
    }
    return select(at_end, 0.5 * at_end + select(0.5, -0.5, dot(at_start, at_end) < 0.0) * at_start, has(PREINTEGRATION));
}

// The samples that subdivide the stretch of this `length` that ends at `end`.
fn subdivision(end: f32, length: f32) -> Stride {
    if has(PREINTEGRATION) {
        return Stride(end - length, length / 3.0);
    }
    return Stride(end - 0.875 * length, 0.25 * length);
}

// How far the level may bend away from a straight line in the middle of each step, as at the peak of a thin sheet. That
// follows from the slopes of the steps on either side. The slope is unknown past the last sample, and over a step that
// has no path; it is then taken for the opposite of the other.
fn bends_of(trail: Trail, levels: vec4f, paths: vec4f) -> vec4f {
    let slopes = levels - after(trail.level, levels);
    let next = vec4f(slopes.yzw, -slopes.z);
    let last = select(-next, after(trail.slope, slopes), after(1.0, paths) > vec4f(0.0));
    return 0.5 * (last - next);
}

// The opacities that four steps would have if their levels had these bends.
fn bent_opacities(levels: vec4f, slopes: vec4f, bends: vec4f, starts: Integrals, ends: Integrals, paths: vec4f) -> vec4f {
    // A middle takes the row that its nearer end has not. It can then share a place only with the farther end, where
    // all three are in one cell.
    let is_near_end = slopes * bends >= vec4f(0.0);
    let middles = integrals_to(levels - 0.5 * slopes + bends, select(ROWS, 1.0 - ROWS, is_near_end));
    let spans = mat2x4f(middles.places - starts.places, ends.places - middles.places);
    let first = abs(middles.sums[3] - starts.sums[3]) / max(abs(spans[0]), vec4f(0.5));
    let second = abs(ends.sums[3] - middles.sums[3]) / max(abs(spans[1]), vec4f(0.5));
    let halves = select(vec4f(0.5), vec4f(1.0), spans[0] * spans[1] == vec4f(0.0));
    return 1.0 - exp2(-paths * halves * (first + second));
}

// Takes four samples, for the steps that end at them.
fn take_steps(trail: Trail, ray: Ray, step: vec4f, stride: Stride) -> Steps {
    let depths = stride.first + FOUR * stride.length;
    let samples = samples_on(ray, depths);
    let ends = integrals_to(samples.levels, ROWS);
    let lasts = Integrals(after(trail.place, ends.places), mat4x4f(
        after(trail.sums.x, ends.sums[0]),
        after(trail.sums.y, ends.sums[1]),
        after(trail.sums.z, ends.sums[2]),
        after(trail.sums.w, ends.sums[3]),
    ));
    var starts = lasts;
    if !has(PREINTEGRATION) {
        starts = integrals_to(samples.levels, 1.0 - ROWS);
    }
    // A sample that is classified alone stands for half a step on either side.
    let far_ends = depths + select(0.5 * stride.length, 0.0, has(PREINTEGRATION));
    var lengths = max(min(far_ends, vec4f(ray.end)) - max(far_ends - stride.length, vec4f(ray.start)), vec4f(0.0));
    // The first sample of a subdivision starts a step, and ends none.
    lengths.x = select(lengths.x, 0.0, has(PREINTEGRATION) && stride.length < 1.0);
    let paths = step.w * lengths * samples.presences;
    let matter = classify(starts, ends, paths);
    var errors = vec4f(0.0);
    if has(ADAPTIVE) {
        let bends = bends_of(trail, samples.levels, paths);
        let bent = bent_opacities(samples.levels, samples.levels - after(trail.level, samples.levels), bends, lasts, ends, paths);
        // A step's colour ignores that its front hides its back, and its lighting that the gradient turns at a bend.
        let color_errors = 0.1 * matter[3] + f32(has(LIGHTING)) * abs(bends);
        errors = abs(bent - matter[3]) + color_errors * matter[3];
        if !has(PREINTEGRATION) {
            // A lone sample stands for half of the step after it too.
            let onward = samples.levels.w + abs(samples.levels.w - samples.levels.z);
            errors = max(errors, vec4f(errors.yzw, abs(classify_level(onward).a - matter[3].w)));
        }
    }

    var colors = mat3x4f(matter[0], matter[1], matter[2]);
    if has(LIGHTING) && any(matter[3] > vec4f(0.0)) {
        let firsts = mat4x3f(trail.gradient, samples.gradients[0], samples.gradients[1], samples.gradients[2]);
        let in_box = transpose(mat4x3f(
            gradient_over(ray, depths.x, stride.length, firsts[0], samples.gradients[0]),
            gradient_over(ray, depths.y, stride.length, firsts[1], samples.gradients[1]),
            gradient_over(ray, depths.z, stride.length, firsts[2], samples.gradients[2]),
            gradient_over(ray, depths.w, stride.length, firsts[3], samples.gradients[3]),
        ));
        let rows = transpose(world_from_gradient());
        let in_world = mat3x4f(in_box * rows[0], in_box * rows[1], in_box * rows[2]);
        colors = light_samples(colors, in_world, -step.xyz, direction_to_light(point_on(ray, depths.y)));
    }
    let next = Trail(ends.places.w, transpose(ends.sums)[3], samples.gradients[3], samples.levels.w, (samples.levels.w - samples.levels.z) / stride.length);
    return Steps(mat4x4f(colors[0], colors[1], colors[2], matter[3]), next, errors);
}
